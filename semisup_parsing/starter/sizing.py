"""Settings that suit the amount of data."""

import math
from dataclasses import dataclass

_MOST_HELD_OUT = 1_000


@dataclass
class Sizing:
    labelled: int
    unlabelled: int
    has_dev: bool

    @property
    def held_out(self) -> float:
        if self.has_dev:
            return 0.0
        return 0.15 if self.labelled < 200 else min(0.1, round(_MOST_HELD_OUT / self.labelled, 6))

    @property
    def batch_size(self) -> int:
        """Larger batches are faster, but few labels need their steps."""
        return min(max(self.labelled // 300, 10), 64)

    @property
    def word_count(self) -> int:
        """A word that is seen less often is unknown, so that the parser learns to read such."""
        return min(2 + (self.labelled + self.unlabelled) // 5_000, 10)

    def epochs(self, steps: int, at_least: int) -> int:
        """Enough for so many steps."""
        per_epoch = math.ceil(self.labelled * (1 - self.held_out) / self.batch_size)
        return max(math.ceil(steps / per_epoch), at_least)
