"""Settings that suit the amount of data."""

import math
from dataclasses import dataclass

_MOST_HELD_OUT = 1_000
_STEPS_PER_EPOCH = 400
"""An epoch ends with a checkpoint."""


@dataclass
class Sizing:
    labelled: int
    unlabelled: int
    has_dev: bool
    has_encoder: bool = True

    @property
    def held_out(self) -> float:
        if self.has_dev:
            return 0.0
        return 0.15 if self.labelled < 200 else min(0.1, round(_MOST_HELD_OUT / self.labelled, 6))

    @property
    def batch_size(self) -> int:
        """Larger batches are faster, but few labels need their steps."""
        return min(max(self.labelled // 300, 16), 64)

    @property
    def word_count(self) -> int:
        """A word that is seen less often is unknown, so that the parser learns to read such."""
        return min(2 + (self.labelled + self.unlabelled) // 5_000, 10)

    @property
    def joint_batch_size(self) -> int:
        return 2 * self.batch_size

    def schedule(self, share: float, steps_per_pass: float = 1.0) -> str:
        """
        For that share of the parser's steps. Their number grows with the root of the labels'. A
        pretrained encoder needs fewer, and forgets what it knew over more.
        """
        steps = max(400 * math.sqrt(self.labelled / 250), 300) * (1 if self.has_encoder else 3)
        steps *= share
        epochs = min(math.ceil(steps / _STEPS_PER_EPOCH), self.epochs(steps / steps_per_pass, 1))
        return f"max_epochs: {epochs}, passes: {self.epochs(steps / steps_per_pass / epochs, 1)}"

    def joint_schedule(self, share: float) -> str:
        """A pass has up to three guesses for each label, in batches of twice the size."""
        if not self.unlabelled:
            return self.schedule(share)
        return self.schedule(share, (1 + min(3, self.unlabelled / self.labelled)) / 2)

    def epochs(self, steps: float, at_least: int) -> int:
        """Enough for so many steps."""
        per_epoch = math.ceil(self.labelled * (1 - self.held_out) / self.batch_size)
        return max(math.ceil(steps / per_epoch), at_least)
