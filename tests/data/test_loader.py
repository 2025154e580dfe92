import random
from collections import Counter

import pytest
from allennlp.data import Vocabulary
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.data import lexicon
from semisup_parsing.data.batching import draw
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import InputError
from semisup_parsing.languages.python import Python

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
