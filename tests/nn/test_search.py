import copy
import subprocess
import sys
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.overrides import TorchFunctionMode

from semisup_parsing.errors import InputError
from semisup_parsing.nn.scorer import score_derivations
from semisup_parsing.nn.search import BeamSearch
from semisup_parsing.nn.source import Copy
from tests.nn.toy import FINITE, RECURSIVE, all_derivations, make_decoder, make_source, plain_score

seeds = st.integers(0, 999)


def run(decoder, sources, beam_size, max_steps=12, skip_idle=True):
    return [list(beam) for beam in BeamSearch(decoder, max_steps, skip_idle)(sources, beam_size)]


def assert_same_beam(beam, expected):
    assert [each.derivation for each in beam] == [each.derivation for each in expected]
    assert [each.score for each in beam] == pytest.approx([e.score for e in expected], abs=1e-4)


@given(seeds, st.sampled_from([(FINITE, 20), (RECURSIVE, 3)]), st.booleans(), st.booleans())
def test_a_beam_wider_than_the_language_equals_brute_force(seed, language, skip_idle, spans):
    asdl, max_steps = language
    decoder = make_decoder(asdl, seed, coverage=spans, spans=spans)
    source = make_source(seed, length=3, spans=spans)
    everything = all_derivations(decoder.tables, source, max_steps)
    (beam,) = run(decoder, [source], len(everything) + 7, max_steps, skip_idle)

    assert sorted(each.derivation for each in beam) == sorted(everything)
    with torch.no_grad():
        expected = [float(plain_score(decoder, source, each.derivation)) for each in beam]
    assert [each.score for each in beam] == pytest.approx(expected, abs=1e-4)
    assert [each.score for each in beam] == pytest.approx(sorted(expected, reverse=True), abs=1e-4)


@pytest.mark.parametrize(("coverage", "spans"), [(False, False), (True, False), (True, True)])
@given(seeds, st.integers(1, 6), st.booleans(), st.booleans())
def test_search_scores_equal_teacher_forced_scores(
    coverage, spans, seed, beam_size, skip_idle, parent_feeding
):
    decoder = make_decoder(RECURSIVE, seed, parent_feeding, coverage=coverage, spans=spans)
    sources = [make_source(seed + offset, spans=spans) for offset in range(5)]
    beams = run(decoder, sources, beam_size, 30, skip_idle)
    assert all(len(beam) >= beam_size for beam in beams)
    forced = score_derivations(decoder, sources, [[each.derivation for each in b] for b in beams])
    searched = [each.score for beam in beams for each in beam]
    assert searched == pytest.approx(forced.tolist(), abs=2e-4)


@given(seeds, st.floats(0, 3), st.booleans())
def test_a_margin_leaves_real_programs_with_their_scores(seed, margin, skip_idle):
    decoder, source = make_decoder(RECURSIVE, seed), make_source(seed, length=2)
    real = all_derivations(decoder.tables, source, 4)
    (everything,) = run(decoder, [source], len(real), 4)
    scores = {tuple(each.derivation): each.score for each in everything}
    beam = list(BeamSearch(decoder, 4, skip_idle)([source], len(real), margin)[0])
    expected = [scores[tuple(each.derivation)] for each in beam]
    assert beam and [each.score for each in beam] == pytest.approx(expected, abs=1e-4)
    assert margin > 0.5 or len(beam) < len(real)


@given(seeds, st.permutations(range(9)), st.booleans())
def test_results_do_not_depend_on_the_batch(seed, order, skip_idle):
    decoder = make_decoder(RECURSIVE, seed)
    sources = [make_source(seed + offset) for offset in order]
    for source, beam in zip(sources, run(decoder, sources, 4, 30, skip_idle), strict=True):
        assert_same_beam(beam, run(decoder, [source], 4, 30)[0])


@given(seeds, st.integers(1, 4), st.integers(1, 5))
def test_a_tight_limit_gives_real_distinct_programs(seed, max_steps, beam_size):
    decoder, source = make_decoder(RECURSIVE, seed), make_source(seed, length=2)
    real = set(map(tuple, all_derivations(decoder.tables, source, max_steps)))
    found = [tuple(each.derivation) for each in run(decoder, [source], beam_size, max_steps)[0]]
    assert len(found) == len(set(found)) >= min(beam_size, len(real))
    assert set(found) <= real


def test_a_model_that_never_wants_to_stop_still_finishes():
    decoder = make_decoder(RECURSIVE)
    call = decoder.tables.constructor_ids["Call"]
    decoder.action_bias.data[call] = 50
    (beam,) = run(decoder, [make_source(0)], beam_size=1, max_steps=61)
    assert beam[0].derivation.count(call) == 30


def test_a_language_of_one_action():
    (beam,) = run(make_decoder("root = Only"), [make_source(0)], beam_size=5)
    assert [(len(each.derivation), each.score) for each in beam] == [(1, 0.0)]


def test_a_limit_below_the_shortest_program_is_refused():
    with pytest.raises(InputError, match="shortest program takes 3"):
        BeamSearch(make_decoder("root = Two(name first, name second)"), max_steps=2)


@pytest.mark.parametrize("spans", [True, False])
@pytest.mark.parametrize("skip_idle", [True, False])
def test_no_tensor_is_made_on_the_default_device(skip_idle, spans):
    decoder, sources = (
        make_decoder(RECURSIVE, coverage=True, spans=spans),
        [make_source(seed, spans=spans) for seed in range(8)],
    )
    expected = run(decoder, sources, 3, 30)
    search = BeamSearch(decoder, 30, skip_idle)
    with torch.device("meta"):
        beams = [list(beam) for beam in search(sources, 3)]
        scores = score_derivations(decoder.train(), sources, [[b[0].derivation] for b in beams])
        scores.sum().backward()
    for beam, expected_beam in zip(beams, expected, strict=True):
        assert_same_beam(beam, expected_beam)
    assert scores.tolist() == pytest.approx([beam[0].score for beam in beams], abs=1e-4)


class HostSyncs(TorchFunctionMode):
    """Counts the calls that would wait for a GPU."""

    WAITING = {"item", "tolist", "numpy", "cpu", "nonzero", "__bool__", "__int__", "__float__"}
    WAITING |= {"__index__", "masked_select", "unique", "tensor", "repeat_interleave", "from_numpy"}

    def __init__(self):
        super().__init__()
        self.calls = Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = function.__name__
        indices = args[1] if name in ("__getitem__", "__setitem__") else ()
        indices = indices if isinstance(indices, tuple) else (indices,)
        by_mask = any(getattr(index, "dtype", None) == torch.bool for index in indices)
        if name in self.WAITING or by_mask or (name == "where" and len(args) == 1):
            self.calls[name] += 1
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("spans", [True, False])
def test_only_the_occasional_test_for_the_end_waits_for_the_device(spans):
    decoder = make_decoder(RECURSIVE, coverage=True, spans=spans)
    decoder.action_bias.data[decoder.tables.constructor_ids["Maybe"]] = 50  # runs to the limit
    sources, searching, scoring = [make_source(n, spans=spans) for n in (0, 1)], [], []
    for steps in (8, 88):
        search = BeamSearch(decoder, steps, skip_idle=False)
        with HostSyncs() as syncs:
            beams = search(sources, 3)
        searching.append(syncs.calls.total())
        derivations = [[max((each.derivation for each in beam), key=len)] for beam in beams]
        assert len(derivations[0][0]) > steps / 2
        with HostSyncs() as syncs:
            score_derivations(decoder, sources, derivations)
        scoring.append(syncs.calls.total())
    assert searching[1] - searching[0] == 80 // 8
    assert scoring[0] == scoring[1]


def test_changed_weights_are_noticed_and_a_used_search_can_be_copied():
    decoder, source = make_decoder(RECURSIVE), make_source(0)
    search = BeamSearch(decoder, 12).eval()
    search([source], 3)
    other = make_decoder(RECURSIVE, seed=1)
    decoder.load_state_dict(other.state_dict())
    for each in (search, copy.deepcopy(search)):
        assert_same_beam(list(each([source], 3)[0]), run(other, [source], 3)[0])


def test_the_core_imports_neither_allennlp_nor_spacy():
    code = (
        "import sys, semisup_parsing.grammar; assert 'torch' not in sys.modules\n"
        "import semisup_parsing.nn.search, semisup_parsing.nn.scorer\n"
        "assert not {'allennlp', 'spacy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_samples_come_as_often_as_their_probabilities_say():
    decoder, source = make_decoder(FINITE, seed=2), make_source(4, length=5)
    decoder.action_bias.data[-1] = -30  # the unknown token, which is never drawn
    language = all_derivations(decoder.tables, source, max_steps=20)
    expected = score_derivations(decoder, [source], [language]).exp().tolist()
    counts = Counter(map(tuple, BeamSearch(decoder, 20).sample([source] * 8_000)))
    assert [counts[tuple(each)] / 8_000 for each in language] == pytest.approx(expected, abs=0.015)


def test_a_type_that_includes_a_primitive_takes_tokens_and_constructors():
    decoder, source = (
        make_decoder("root = Two(item a, item b)\nitem = digit | Nil"),
        make_source(0, length=1)._replace(copies=[Copy(0, 0)]),
    )
    (beam,) = run(decoder, [source], beam_size=9)
    two, nil = decoder.tables.constructor_ids.values()
    items = [nil, decoder.tables.first_token + 2]
    assert sorted(each.derivation for each in beam) == [[two, a, b] for a in items for b in items]
