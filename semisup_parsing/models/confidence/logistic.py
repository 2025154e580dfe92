"""Logistic regression on signs, with a Gaussian prior."""

from collections.abc import Sequence

import numpy
from numpy.typing import ArrayLike, NDArray

from semisup_parsing.models.confidence.signs import Signs

type Weights = dict[str, float]
"""By the name of a sign, and `bias`. A sign that has none is not used."""

BIAS = "bias"


def chances(weights: Weights, signs: Sequence[Signs]) -> NDArray[numpy.float64]:
    return _sigmoid(_columns(weights, signs) @ list(weights.values()))


def fitted(
    means: Weights,
    deviations: Weights,
    signs: Sequence[Signs],
    outcomes: ArrayLike,
    ceilings: ArrayLike = 1.0,
) -> Weights:
    """The likeliest weights, if each outcome's chance is its ceiling times the regression's."""
    from scipy.optimize import minimize

    columns, happened = _columns(means, signs), numpy.asarray(outcomes, bool)
    centre, scale = numpy.array([(means[name], deviations[name]) for name in means]).T

    def loss(steps: NDArray[numpy.float64]) -> tuple[float, NDArray[numpy.float64]]:
        """Of weights that are so many deviations from the means, with its gradient."""
        own = _sigmoid(columns @ (centre + scale * steps))
        chance = (own * ceilings).clip(1e-12, 1 - 1e-12)
        slopes = (1 - own) * numpy.where(happened, -1, chance / (1 - chance))
        total = -numpy.log(numpy.where(happened, chance, 1 - chance)).sum()
        return total + steps @ steps / 2, slopes @ columns * scale + steps

    best = centre + scale * minimize(loss, numpy.zeros(len(means)), jac=True).x
    return dict(zip(means, best.tolist(), strict=True))


def _columns(weights: Weights, signs: Sequence[Signs]) -> NDArray[numpy.float64]:
    """Shape: (predictions, weights)."""
    table = numpy.array([(*each, 1.0) for each in signs]).reshape(-1, len(Signs._fields) + 1)
    return table[:, list(map((*Signs._fields, BIAS).index, weights))]


def _sigmoid(logits: NDArray[numpy.float64]) -> NDArray[numpy.float64]:
    return (1 + numpy.tanh(logits / 2)) / 2
