import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.nn.forest import Forest
from semisup_parsing.nn.scorer import score_derivations
from tests.nn.toy import FINITE, RECURSIVE, all_derivations, make_decoder, make_source, plain_score


def random_batch(decoder, seed, widest):
    rng = random.Random(seed)
    sources = [
        make_source(rng.random(), spans=bool(decoder.spans)) for _ in range(rng.randint(1, 4))
    ]
    languages = [all_derivations(decoder.tables, each, 5, unknown=True) for each in sources]
    return sources, [rng.sample(language, rng.randint(1, widest)) for language in languages]


@pytest.mark.parametrize(("coverage", "spans"), [(False, False), (True, False), (True, True)])
@given(seed=st.integers(0, 999), widest=st.sampled_from([1, 6]), parent_feeding=st.booleans())
def test_scores_and_gradients_equal_the_plain_equations(
    seed, widest, parent_feeding, coverage, spans
):
    decoder = make_decoder(RECURSIVE, seed, parent_feeding, coverage=coverage, spans=spans).train()
    sources, beams = random_batch(decoder, seed, widest)
    scores = score_derivations(decoder, sources, beams)
    pairs = [(source, each) for source, beam in zip(sources, beams, strict=True) for each in beam]
    expected = torch.stack([plain_score(decoder, *pair) for pair in pairs])
    torch.testing.assert_close(scores, expected, atol=1e-4, rtol=1e-4)

    weights = torch.randn(len(scores))
    parameters = list(decoder.parameters())
    gradients = [
        torch.autograd.grad(each @ weights, parameters, materialize_grads=True)
        for each in (scores, expected)
    ]
    torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-3)


def test_the_gradient_under_dropout_equals_a_finite_difference():
    decoder = make_decoder(RECURSIVE, dropout=0.5).train()
    sources, beams = random_batch(decoder, seed=3, widest=6)

    def total():
        torch.manual_seed(0)
        return score_derivations(decoder, sources, beams).sum()

    weight = decoder.recurrent.weight
    (gradient,) = torch.autograd.grad(total(), weight)
    step = 0.01 * gradient / gradient.norm()
    with torch.no_grad():
        weight += step
        above = total()
        weight -= 2 * step
        below = total()
    assert float(above - below) / 0.02 == pytest.approx(float(gradient.norm()), rel=0.01)


@given(seed=st.integers(0, 999), dropout=st.sampled_from([0.0, 0.5]), spans=st.booleans())
def test_the_probabilities_of_a_finite_language_sum_to_one(seed, dropout, spans):
    decoder = make_decoder(FINITE, seed, dropout=dropout, coverage=spans, spans=spans).train()
    source = make_source(seed, spans=spans)
    language = all_derivations(decoder.tables, source, max_steps=99, unknown=True)
    total = score_derivations(decoder, [source], [language]).exp().sum()
    assert total.item() == pytest.approx(1, abs=1e-5)


def test_a_shared_prefix_is_one_node():
    decoder = make_decoder(RECURSIVE)
    beam = all_derivations(decoder.tables, make_source(0), max_steps=4)
    prefixes = {tuple(derivation[:end]) for derivation in beam for end in range(len(derivation))}
    assert len(Forest.of(decoder, [beam]).slots) == len(prefixes) < sum(map(len, beam))


def test_bf16_is_close_to_fp32_in_scores_and_gradients():
    results = []
    for precision in ("fp32", "bf16"):
        decoder = make_decoder(RECURSIVE, precision=precision).train()
        scores = score_derivations(decoder, *random_batch(decoder, seed=1, widest=6))
        gradients = torch.autograd.grad(scores.sum(), list(decoder.parameters()))
        results.append((scores, torch.cat([gradient.flatten() for gradient in gradients])))
    (exact, exact_gradient), (rough, rough_gradient) = results
    assert rough.dtype == torch.float32
    torch.testing.assert_close(rough, exact, atol=0.1, rtol=0.02)
    assert (rough_gradient - exact_gradient).norm() < 0.05 * exact_gradient.norm()


def test_label_smoothing_mixes_in_the_mean_over_the_legal_actions():
    decoder, source = make_decoder("root = Two(item a)\nitem = name | Nil"), make_source(0)
    (two, nil), first_token = decoder.tables.constructor_ids.values(), decoder.tables.first_token
    generated = [[two, nil], [two, first_token], [two, first_token + 1]]
    plain = score_derivations(decoder, [source], [generated])
    smoothed = score_derivations(decoder, [source], [generated], smoothing=0.25)
    assert smoothed.tolist() == pytest.approx(
        (0.75 * plain + 0.25 * plain.mean()).tolist(), abs=1e-4
    )
