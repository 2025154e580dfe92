"""Orders in a made-up language, whose meaning a few lines of Python give."""

import random
import re

import pytest

from semisup_parsing.values.leaves import leaves_of
from tests.values.build import span_parser

NAMES = {"ham": "HAM", "egg": "EGG", "blue cheese": "BLUE", "kale": "KALE", "red onion": "ONION"}
COUNTS = {"one": "1", "two": "2", "three": "3"}
ORDERS = [
    "two with ham",
    "one with egg and ham",
    "two with blue cheese plus two with egg and ham",
    "three with ham and egg plus one with ham",
]


def meaning(order):
    items = []
    for item in order.split(" plus "):
        count, toppings = re.fullmatch(r"(\w+) with (.+)", item).groups()
        tops = " ".join(f"(top {NAMES[each]})" for each in toppings.split(" and "))
        items.append(f"(item {tops} (count {COUNTS[count]}))")
    return f"(order {' '.join(reversed(items))})"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    names = tmp_path_factory.mktemp("names") / "names.csv"
    rows = [
        f"{k},{v},{kind}" for kind, own in (("top", NAMES), ("n", COUNTS)) for k, v in own.items()
    ]
    names.write_text("\n".join(["phrase,value,kind", *rows]))
    language = {"type": "sexpression", "unordered": True, "names": str(names)}
    return span_parser([(each, meaning(each)) for each in ORDERS], language)


@pytest.mark.parametrize(
    "order", [*ORDERS, "two with ham and kale plus two with ham plus one with egg and ham"]
)
def test_a_value_that_is_said_twice_goes_to_its_own_item(fitted, order):
    parser, language = fitted[0], fitted[0].language
    offer, tree = parser._label(
        parser._offer(language.utterance(order)), language.program(meaning(order))
    )
    said = [order[slice(*offer.characters(leaf.stretches[0]))] for leaf in leaves_of(tree)]
    assert said == re.split(" with | and | plus ", order)
    starts = [leaf.stretches[0].first for leaf in leaves_of(tree)]
    assert starts == sorted(set(starts))


def test_variants_mean_what_they_say(fitted, monkeypatch):
    parser, examples = fitted
    # The oracle reads neither typos nor digits.
    monkeypatch.setattr(
        "semisup_parsing.linkers.matcher.Matcher.varied", lambda _, entry, rng: entry.phrase
    )
    monkeypatch.setattr("semisup_parsing.linkers.numbers.Numbers.swap", lambda *_: {})
    monkeypatch.setattr("semisup_parsing.linkers.dates.Dates.swap", lambda *_: {})
    recombiner, rng = parser.recombiner([each.pair for each in examples]), random.Random(0)
    variants = list(filter(None, (recombiner(n % len(ORDERS), rng) for n in range(400))))
    spoken = {**{v: k for k, v in (NAMES | COUNTS).items()}}
    for utterance, program in variants:
        text = re.sub(r"\w+", lambda word: spoken.get(word[0], word[0]), utterance.text)
        assert program.text == parser.language.program(meaning(text)).text
    texts = {utterance.text for utterance, _ in variants}
    assert any("red onion" in each for each in texts)  # which no label has
    assert any(each.count(" plus ") == 2 for each in texts)
