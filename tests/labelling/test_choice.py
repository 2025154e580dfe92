import numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from semisup_parsing.data.records import Record
from semisup_parsing.labelling.choice import drawn_from, representatives


@given(st.integers(0, 1_000), st.integers(1, 8))
def test_each_choice_is_the_best_by_brute_force(seed, count):
    rng = numpy.random.default_rng(seed)
    gists, needs = rng.normal(size=(12, 4)), rng.random(12)
    centred = gists - gists.mean(0)
    likeness = 1 - cdist(centred, centred, "cosine")

    def worth(chosen):
        return sum(needs[n] * max([0, *(likeness[n][c] for c in chosen)]) for n in range(12))

    chosen = representatives(gists, needs, count)
    assert len(set(chosen)) == count
    for size in range(count):
        best = max(worth([*chosen[:size], other]) for other in range(12))
        assert worth(chosen[: size + 1]) > best - 1e-9


def test_copies_and_labelled_utterances_are_not_drawn():
    pool = [Record("", text) for text in ("Stop it!", "go on", "GO  on.", "wait")]
    drawn = drawn_from(pool, [Record("", "stop it", "f()")], 5)
    assert {each.utterance for each in drawn} == {"go on", "wait"}
