"""
The objectives of Wang, Lapata and Titov (2021): one cross-entropy, with five choices of target.

A target is a distribution q over all programs, held constant. On the beam it is explicit, and off
the beam it is a multiple of the parser's own p. In every function, `log_p` is (utterances, beam),
with -inf in empty places, and `runs` says which of those programs run.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_LEAST_MASS = 1e-4
"""A floor for the mass that is not on failures, since it is found by subtraction."""


class Target(NamedTuple):
    seen: Tensor
    """Shape: (utterances, beam)."""
    unseen_factor: Tensor | float = 0.0
    """Shape: (utterances, 1). Off the beam, q is p times this."""


TargetFunction = Callable[[Tensor, Tensor], Target]


def cross_entropy(
    log_p: Tensor, runs: Tensor, target_of: TargetFunction, teacher: Tensor | None = None
) -> Tensor:
    """
    Shape: (utterances,). Its gradient is that of -sum q log p over all programs. Where nothing in
    the beam runs, the target is that of `repulsion`. A target that is all on the beam may be made
    from a `teacher`'s log-probabilities.
    """
    any_runs, constant = runs.any(1, keepdim=True), log_p.detach()
    chosen = target_of(constant if teacher is None else teacher, runs | ~any_runs)
    fallback = repulsion(constant, runs)
    seen = torch.where(any_runs, chosen.seen, fallback.seen)
    factor = any_runs * chosen.unseen_factor + ~any_runs * fallback.unseen_factor
    # Off the beam, sum p grad(log p) is the gradient of the unseen mass, 1 - sum p on the beam.
    return (factor * log_p.exp() - seen * log_p.nan_to_num(neginf=0.0)).sum(1)


def _running(log_p: Tensor, runs: Tensor) -> Tensor:
    return log_p.masked_fill(~runs, -math.inf)


def best(log_p: Tensor, runs: Tensor) -> Target:
    """Self-training: all on the most probable program that runs."""
    return Target(functional.one_hot(_running(log_p, runs).argmax(1), log_p.shape[1]).to(log_p))


def top_k(log_p: Tensor, runs: Tensor) -> Target:
    """p, renormalised over the programs that were seen to run."""
    return Target(_running(log_p, runs).softmax(1))


def repulsion(log_p: Tensor, runs: Tensor) -> Target:
    """p, renormalised over all but the programs that were seen to fail."""
    rest = (1 - _running(log_p, ~runs).exp().sum(1, keepdim=True)).clamp(min=_LEAST_MASS)
    return Target(_running(log_p, runs).exp() / rest, 1 / rest)


def gentle(log_p: Tensor, runs: Tensor) -> Target:
    """p, with the mass of the seen failures moved to the programs that were seen to run."""
    return Target(top_k(log_p, runs).seen * log_p.exp().sum(1, keepdim=True), 1.0)


def sparse(log_p: Tensor, runs: Tensor) -> Target:
    """The sparsemax (Martins and Astudillo, 2016) of log p over the programs seen to run."""
    scores = _running(log_p, runs)
    ordered = scores.sort(1, descending=True).values
    sizes = torch.arange(1, scores.shape[1] + 1, device=scores.device)
    threshold = ((ordered.cumsum(1) - 1) / sizes).amax(1, keepdim=True)
    return Target((scores - threshold).relu())
