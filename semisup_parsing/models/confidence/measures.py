"""How good a set of answers and their confidences is."""

import numpy
from numpy.typing import ArrayLike, NDArray

_BINS = 10


def calibration_error(confidences: ArrayLike, is_right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal count."""
    gaps = numpy.asarray(confidences, float) - numpy.asarray(is_right, float)
    bins = numpy.array_split(gaps[numpy.argsort(confidences, kind="stable")], _BINS)
    return float(sum(abs(each.sum()) for each in bins) / len(gaps))


def standard_error(accuracy: float, count: float) -> float:
    """With one more right answer and one more wrong, or a flawless small set would have none."""
    share = (accuracy * count + 1) / (count + 2)
    return (share * (1 - share) / count) ** 0.5


def accuracy_by_coverage(confidences: ArrayLike, is_right: ArrayLike) -> NDArray[numpy.float64]:
    """That of the surest prediction, of the two surest, and so on."""
    surest_first = numpy.argsort(-numpy.asarray(confidences), kind="stable")
    return numpy.asarray(is_right)[surest_first].cumsum() / numpy.arange(1, len(surest_first) + 1)
