import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from semisup_parsing.nn import mml
from semisup_parsing.nn.scorer import score_derivations
from tests.nn.toy import FINITE, all_derivations, make_decoder, make_source

TARGETS = [mml.best, mml.top_k, mml.repulsion, mml.gentle, mml.sparse]


def explicit_target(target, p, good, bad):
    """q over the whole language, from the table in the paper."""
    if target is mml.repulsion or not good.any():
        return p * ~bad / (p * ~bad).sum()
    if target is mml.best:
        return (p == p[good].max()).float()
    if target is mml.top_k:
        return p * good / p[good].sum()
    if target is mml.gentle:
        return p * good * p[good | bad].sum() / p[good].sum() + p * ~(good | bad)
    threshold = brentq(lambda t: float((p[good].log() - t).relu().sum()) - 1, -99, 1)
    return (p.log() - threshold).relu() * good


@pytest.mark.parametrize("target", TARGETS)
@given(seed=st.integers(0, 999), runs=st.lists(st.booleans(), min_size=1, max_size=6))
def test_the_gradient_is_that_of_the_cross_entropy_over_the_whole_language(target, seed, runs):
    decoder, source = make_decoder(FINITE, seed).train(), make_source(seed, length=2)
    language = all_derivations(decoder.tables, source, max_steps=20, unknown=True)
    log_p = score_derivations(decoder, [source], [language])
    beam, runs = torch.randperm(len(language))[: len(runs)], torch.tensor(runs)
    good, bad = torch.zeros((2, len(language)), dtype=torch.bool)
    good[beam], bad[beam] = runs, ~runs

    q = explicit_target(target, log_p.detach().exp(), good, bad)
    assert q.sum().item() == pytest.approx(1, abs=1e-4)
    padded = torch.cat([log_p[beam], torch.tensor([-math.inf])])
    loss = mml.cross_entropy(padded[None], torch.cat([runs, torch.tensor([False])])[None], target)
    parameters = [decoder.action_bias, decoder.recurrent.weight]
    actual = torch.autograd.grad(loss, parameters, retain_graph=True)
    torch.testing.assert_close(
        actual, torch.autograd.grad(-q @ log_p, parameters), atol=2e-4, rtol=1e-2
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("scores", [[0.0, -200.0], [math.log(0.5)] * 2, [-900.0, -math.inf]])
def test_everything_is_finite_at_the_edges(target, scores):
    runs = torch.tensor([[False, False], [True, False], [False, True], [True, True]])
    log_p = torch.tensor([scores] * 4, requires_grad=True)
    losses = mml.cross_entropy(log_p, runs & log_p.isfinite(), target)
    assert losses.isfinite().all() and torch.autograd.grad(losses.sum(), log_p)[0].isfinite().all()


@pytest.mark.parametrize("target", [mml.best, mml.top_k, mml.sparse])
def test_a_teacher_decides_the_target_and_takes_no_gradient(target):
    teacher, runs = torch.tensor([[-1.0, -1.2, -0.9, -4.0]]), torch.tensor([[1, 1, 0, 1]]).bool()
    log_p = torch.tensor([[-5.0, -1.0, -2.0, -3.0]], requires_grad=True)
    (gradient,) = torch.autograd.grad(mml.cross_entropy(log_p, runs, target, teacher), log_p)
    torch.testing.assert_close(-gradient, explicit_target(target, teacher.exp(), runs, ~runs))
