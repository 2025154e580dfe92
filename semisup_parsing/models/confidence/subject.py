"""How far an utterance is from what the labels are about."""

import numpy
from numpy.typing import ArrayLike, NDArray

_RIDGE = 0.5
"""As a share of the labels' variance, which differs much between encoders."""
_LEAST_RIDGE = 1e-3
_USUAL = 0.9
"""The share of the labels that the others explain better than the usual residual."""
_COPY = 1e-4
_TINY = 1e-6


class Subject:
    """
    A gist's *residual* is what a ridge regression on the labels' gists leaves of it. Unlike the
    distance to the nearest labels, it stays small for a new mixture of things that they say.
    """

    def __init__(self, gists: NDArray[numpy.float64]) -> None:
        """Shape: (labels, size)."""
        gists = _without_copies(gists)
        ridge = _RIDGE * gists.var(0).sum() + _LEAST_RIDGE
        # shape: (size, size)
        self._unexplained = numpy.linalg.inv(numpy.eye(gists.shape[1]) + gists.T @ gists / ridge)
        # Each label's residual as it would be without that label, by Sherman and Morrison.
        own = self._residuals(gists)
        self._usual = numpy.quantile(own / (1 - own / ridge), _USUAL)

    def novelty(self, gists: ArrayLike) -> NDArray[numpy.float64]:
        """0 at the usual residual, and 1 more for each doubling of it."""
        residuals = self._residuals(numpy.asarray(gists))
        return numpy.log2((residuals + _TINY) / (self._usual + _TINY))

    def _residuals(self, gists: NDArray[numpy.float64]) -> NDArray[numpy.float64]:
        return (gists @ self._unexplained * gists).sum(1)


def _without_copies(gists: NDArray[numpy.float64]) -> NDArray[numpy.float64]:
    """Or a label would explain itself."""
    products = gists @ gists.T
    squares = products.diagonal()
    is_copy = squares[:, None] + squares - 2 * products < _COPY
    return gists[~numpy.triu(is_copy, 1).any(0)]
