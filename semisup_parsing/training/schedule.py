"""When to keep the weights, when to reload them and halve the learning rate, and when to stop."""

import enum
from dataclasses import dataclass, field
from typing import Optional

from allennlp.common import FromParams

from semisup_parsing.models.confidence.measures import standard_error

_WARM_UP = 0.06


class Verdict(enum.Enum):
    IMPROVED = enum.auto()
    GO_ON = enum.auto()
    RELOAD = enum.auto()


@dataclass
class Progress:
    """How far a stage has come. Plain values only, since it is saved in checkpoints."""

    epoch: int = 0
    best_score: list[float] | None = None
    """Scores are compared item by item, so that the second breaks ties in the first."""
    epochs_without_gain: int = 0
    reloads: int = 0
    best_metrics: dict[str, float] = field(default_factory=dict)
    kept_start: bool = False
    history: list[dict[str, float]] = field(default_factory=list)


@dataclass
class Schedule(FromParams):
    """
    After `patience` epochs without a gain on dev, the best weights are reloaded and the learning
    rate is halved. The stage ends at the last of `reloads`, or after `max_epochs`. What is
    judged and kept is the average of the weights over about `average_steps`. A pretrained
    encoder learns at `encoder_rate` times the learning rate. To save time, a parser's epochs can
    be judged with another `beam_size` than its own.

    Of two equally accurate epochs, that with the lower loss is better, unless `later_wins_ties`.
    Learning from its own labels raises a parser's loss along with its accuracy, and a small dev
    set shows only the first.

    With `anneal`, the rate instead rises over the first steps and falls to 0 at `max_epochs`, and
    the last epoch is kept: a small dev set chooses worse than that. An epoch is so many `steps`, or
    else one pass over the data. In each pass, a labelled pair is replaced by a variant with the
    chance `recombine`.

    A stage that goes on from a parser is undone if it loses over `doubt` standard errors on dev.
    """

    learning_rate: float = 1e-3
    gradient_norm: float = 5.0
    patience: int = 5
    reloads: int = 5
    max_epochs: int = 200
    average_steps: int = 200
    encoder_rate: float = 0.05
    beam_size: Optional[int] = None
    later_wins_ties: bool = False
    anneal: bool = False
    steps: Optional[int] = None
    recombine: float = 0.0
    doubt: float = 0.0

    def score(self, metrics: dict[str, float], epoch: int) -> list[float]:
        return [metrics.get("accuracy", 0.0), epoch if self.later_wins_ties else -metrics["loss"]]

    def prefers_start(self, start: dict[str, float], progress: Progress) -> bool:
        """Whether weights with these metrics are to be kept, and not the stage's best."""
        if self.doubt and progress.best_metrics:
            accuracy, count = start["accuracy"], start["examples"]
            error = standard_error(accuracy, count)
            return accuracy - self.doubt * error > progress.best_metrics["accuracy"]
        return self.score(start, epoch=0) > (progress.best_score or [])

    def judge(self, progress: Progress, score: list[float]) -> Verdict:
        """Records a finished epoch."""
        progress.epoch += 1
        if self.anneal or progress.best_score is None or score > progress.best_score:
            progress.best_score, progress.epochs_without_gain = score, 0
            return Verdict.IMPROVED
        progress.epochs_without_gain += 1
        if progress.epochs_without_gain < self.patience:
            return Verdict.GO_ON
        progress.epochs_without_gain = 0
        progress.reloads += 1
        return Verdict.RELOAD

    def rate(self, progress: Progress, share_of_epoch: float = 0.0) -> float:
        if self.anneal:
            share = (progress.epoch + share_of_epoch) / self.max_epochs
            return self.learning_rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        return self.learning_rate / 2**progress.reloads

    def is_over(self, progress: Progress) -> bool:
        return progress.epoch >= self.max_epochs or progress.reloads >= max(self.reloads, 1)
