import random
from collections import Counter

import pytest
from allennlp.data import Vocabulary
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.data import lexicon
from semisup_parsing.data.batching import draw, split_off
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import InputError
from semisup_parsing.languages.python import Python
from tests.helpers import write_jsonl

READER = PairReader(Python())


def locations(examples):
    return [example.record.location for example in examples]


def test_the_labelled_subset_is_a_seeded_draw():
    def subset(seed):
        return locations(SemiSupervisedLoader(READER, "sample:train", seed, labelled=40).labelled)

    assert len(set(subset(1))) == 40
    assert subset(1) == subset(1) != subset(2)
    with pytest.raises(InputError, match="from 1 to the 495 records"):
        SemiSupervisedLoader(READER, "sample:train", labelled=496)


def test_an_epoch_has_each_example_once_in_a_new_order():
    loader = SemiSupervisedLoader(READER, "sample:dev", batch_size=7)
    first, second = ([locations(batch["examples"]) for batch in loader] for _ in range(2))
    assert len(first) == len(loader) == 12 and first != second
    assert sorted(sum(first, [])) == sorted(locations(loader.labelled))


@given(st.integers(1, 9), st.integers(0, 30))
def test_a_draw_uses_all_items_evenly(size, count):
    counts = Counter(draw(range(size), count, random.Random(0)))
    assert counts.total() == count
    assert all(counts[item] in (count // size, count // size + 1) for item in range(size))


def test_any_token_survives_the_vocabulary_files(tmp_path):
    tokens = ["", " ", "\t", "a\r", "\r\n", "@@UNKNOWN@@", "@@NEWLINE@@", "\u2028", "\ud800", '"']
    vocab = Vocabulary()
    lexicon.add(vocab, lexicon.PRIMITIVES, tokens)
    vocab.save_to_files(tmp_path)
    assert lexicon.tokens_in(Vocabulary.from_files(tmp_path), lexicon.PRIMITIVES) == tokens


@pytest.mark.parametrize("seed", range(5))
def test_copies_of_a_pair_fall_on_one_side_of_the_held_out_split(tmp_path, seed):
    forms = ("show item {}", "show item {}", "Show  Item {}?", " show item{} . ")
    rows = [{"utterance": f.format(n), "program": f"print({n})"} for f in forms for n in range(8)]
    path = str(write_jsonl(tmp_path / "pairs.jsonl", rows))
    loader = SemiSupervisedLoader(READER, path, seed, held_out=0.25)
    trained, held = ({e.program.text for e in side} for side in (loader.labelled, loader.held_out))
    assert not trained & held
    assert (len(loader.labelled), len(loader.held_out)) == (24, 8)
    assert loader.count_copies(loader.held_out) == 0


@given(st.lists(st.integers(0, 5), min_size=4).filter(lambda x: len(set(x)) > 1), st.integers())
def test_a_split_loses_nothing_and_leaves_neither_side_empty(items, seed):
    rest, held = split_off(items, 0.3, seed, key=int)
    assert rest and held and not set(rest) & set(held)
    assert sorted(rest + held) == sorted(items)


def test_without_copies_the_split_is_the_head_of_a_seeded_shuffle():
    shuffled = random.Random("7 held out").sample(range(40), 40)
    assert split_off(range(40), 0.1, 7, key=int) == (shuffled[4:], shuffled[:4])


def test_copies_of_one_utterance_cannot_be_split():
    with pytest.raises(InputError, match="1 distinct utterance"):
        split_off(["stop"] * 9, 0.2, 1, key=str)
