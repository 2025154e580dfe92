"""Where the weights of the signs start. `python -m benchmarks.confidence` fits and prints them."""

from typing import NamedTuple

from semisup_parsing.models.confidence.logistic import Weights


class Prior(NamedTuple):
    on_topic: Weights
    """These stay as they are, since a user's dev set has nothing off topic."""
    right: Weights
    deviations: Weights


PRIOR = Prior(
    {"bias": 8.0, "strangeness": -2.0, "shortness": -2.0},
    {"bias": 0.0, "odds": 0.5},
    {"bias": 0.7, "odds": 0.1},
)
