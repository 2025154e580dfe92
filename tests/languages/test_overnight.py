import os
import random
from itertools import islice
from pathlib import Path

import pytest

from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Facts, Program
from semisup_parsing.languages.overnight import Overnight
from semisup_parsing.languages.overnight.domains import DOMAINS
from semisup_parsing.languages.overnight.executor import OvernightExecutor
from semisup_parsing.languages.overnight.values import printed
from semisup_parsing.languages.overnight.worlds import JavaRandom, generate
from tests.grammar.trees import random_tree
from tests.helpers import adapted, needs_data, read_jsonl

DATA = Path(os.environ.get("SEMISUP_PARSING_DATA", ""), "overnight")


def test_the_random_stream_is_javas():
    first, second = JavaRandom(1), JavaRandom(1)
    assert [first.integer(0, 10) for _ in range(5)] == [5, 8, 7, 3, 4]
    assert [second.integer(0, 4) for _ in range(5)] == [2, 0, 1, 1, 0]


@needs_data("overnight")
@pytest.mark.parametrize("domain", DOMAINS)
def test_the_database_and_every_result_equal_the_references(domain):
    triples = generate(DOMAINS[domain])
    lines = [f"{s}\t{p}\t{o if isinstance(o, str) else printed(o)}" for s, p, o in triples]
    assert lines == (DATA / "db" / f"{domain}.tsv").read_text().splitlines()

    executor, rows = OvernightExecutor(domain), read_jsonl(DATA / "oracle" / f"{domain}.jsonl")
    outcomes = [executor.outcome(Program(row["program"], None)) for row in rows]
    pairs = zip(rows, outcomes, strict=True)
    assert len(rows) > 700
    assert [row["program"] for row, got in pairs if got.result != row["denotation"]] == []


@needs_data("overnight")
@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("typed", [False, True])
def test_every_program_comes_back_from_its_actions_and_gives_its_domain_away(domain, typed):
    language = Overnight(typed=typed)
    splits = (f"overnight/{domain}:train", f"overnight/{domain}:test")
    texts = {record.program for split in splits for record in PairReader(language).records(split)}
    for text in texts:
        actions = tree_to_actions(language.grammar, language.parse(text))
        assert language.unparse(actions_to_tree(language.grammar, actions)) == text
    language = adapted(language, sorted(texts)[::9])
    assert all(language.runs(language.program(text)) for text in texts)


@pytest.mark.parametrize("typed", [False, True])
def test_whatever_the_grammar_allows_reads_back(typed):
    language = Overnight(typed=typed)
    tokens = {name: [kind.example] for name, kind in language.primitives.items()}
    for tree in islice(random_tree(language.grammar, random.Random(0), tokens, depth=4), 300):
        text = language.unparse(tree)
        assert language.program(text).text == text
        assert language.unparse(language.parse(language.join_tokens(words(language, text)))) == text


def words(language, text):
    return [token.text for token in language.tokenize_program(text)]


@pytest.mark.parametrize(
    "text",
    [
        "en.a",
        "(call SW.listValue ())",
        "(call SW.listValue (call SW.domain date))",
        "(call SW.x a)",
    ],
)
def test_other_text_is_refused(text):
    with pytest.raises(ProgramError):
        Overnight().program(text)


@pytest.mark.parametrize(
    "expression",
    [
        "(call .size en.person.alice)",
        "(call SW.filter (date 2015 1 2) (string is_important))",
        "(call SW.concat en.person.alice (call SW.domain (string attendee)))",
        "(call SW.ensureNumericEntity en.person.alice)",
    ],
)
def test_the_typed_grammar_refuses_what_else_only_fails_to_run(expression):
    text, language = f"(call SW.listValue {expression})", Overnight("calendar").fit([])
    assert not language.runs(language.program(text))
    with pytest.raises(ProgramError):
        Overnight(typed=True).program(text)


def test_words_are_linked_to_the_names_that_they_match_best():
    language = Overnight("calendar")
    language = language.fitted(Facts({}, {}))
    tokens = language.link(language.utterance("two meetings with Alice ending at 10am").tokens)
    assert [token.literal for token in tokens] == [
        *("2", "en.meeting", "with", "en.person.alice", "end_time", "at", "10")
    ]
    assert {"en.location.greenberg_cafe", "is_important"} <= set(language.known_tokens)
