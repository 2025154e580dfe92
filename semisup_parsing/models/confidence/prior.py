"""Where the weights of the signs start. `python -m benchmarks.confidence` fits and prints them."""

from typing import NamedTuple

from semisup_parsing.models.confidence.experience import Experience
from semisup_parsing.models.confidence.logistic import Weights


class Prior(NamedTuple):
    on_topic: Weights
    """These stay as they are, since a user's dev set has nothing off topic."""
    right: Weights
    deviations: Weights


PRIOR = Prior(
    {"bias": 4.39, "strangeness": -1.11, "novelty": -4.83, "unknown": -4.19, "shortness": -2.0},
    {
        "bias": -0.63,
        "sureness": 0.72,
        "tagging": -1.53,
        "origins": -0.3,
        "is_new": -0.72,
        "is_empty": -1.17,
    },
    {"bias": 0.8, "sureness": 0.15, "tagging": 0.3, "origins": 0.1, "is_new": 0.3, "is_empty": 0.3},
)
ON_TOPIC_BY_WORDS = {"bias": 3.0, "unknown": -10.86, "shortness": -2.0}


def prior_for(labels: Experience) -> Prior:
    """Without a pretrained encoder, only its words tell an utterance's subject."""
    return PRIOR if labels.gists[0] else PRIOR._replace(on_topic=ON_TOPIC_BY_WORDS)
