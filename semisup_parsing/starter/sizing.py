"""Settings that suit the amount of data."""

import math
from dataclasses import dataclass

_FEW_LABELS = 1_000
_MOST_HELD_OUT = 1_000
_MOST_OF_THE_NEW = 0.3
_FEWEST_STEPS = 0.15
"""Of a run that goes on from a parser, as a share of a fresh one's."""
_STEPS_PER_EPOCH = 400
"""An epoch ends with a checkpoint."""


@dataclass
class Sizing:
    labelled: int
    unlabelled: int
    has_dev: bool
    has_encoder: bool = True
    new_labels: int | None = None
    """For a run that goes on from a parser, how many of the labels it has not learnt."""

    @property
    def held_out(self) -> float:
        """The share of the new labels."""
        if self.has_dev:
            return 0.0
        usual = 0.15 if self.labelled < 200 else min(0.1, _MOST_HELD_OUT / self.labelled)
        return round(min(usual / self._new_share, _MOST_OF_THE_NEW), 6)

    @property
    def _new_share(self) -> float:
        return 1.0 if self.new_labels is None else self.new_labels / self.labelled

    @property
    def batch_size(self) -> int:
        """Larger batches are faster, but few labels need their steps."""
        return min(max(self.labelled // 300, 16), 64)

    @property
    def hidden_size(self) -> int:
        """Beside a pretrained encoder, few labels have no use for a wide decoder."""
        return 128 if self.has_encoder and self.labelled <= _FEW_LABELS else 256

    @property
    def word_count(self) -> int:
        """A word that is seen less often is unknown, so that the parser learns to read such."""
        return min(2 + (self.labelled + self.unlabelled) // 5_000, 10)

    @property
    def joint_batch_size(self) -> int:
        return 2 * self.batch_size

    def schedule(self, share: float) -> str:
        """
        For that share of the parser's steps. Their number grows with the root of the labels'. A
        pretrained encoder needs fewer, and forgets what it knew over more.
        """
        steps = max(400 * math.sqrt(self.labelled / 250), 300) * (1 if self.has_encoder else 3)
        steps *= share * min(_FEWEST_STEPS + self._new_share**2, 1)
        epochs = math.ceil(steps / _STEPS_PER_EPOCH)
        return f"max_epochs: {epochs}, steps: {math.ceil(steps / epochs)}"

    def epochs(self, steps: float, at_least: int) -> int:
        """Enough for so many steps."""
        per_epoch = math.ceil(
            self.labelled * (1 - self.held_out * self._new_share) / self.batch_size
        )
        return max(math.ceil(steps / per_epoch), at_least)
