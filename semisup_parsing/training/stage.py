import random
from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn


class Stage:
    """A part of a run: what it trains, on which batches and with which loss."""

    name: str
    trained: nn.ModuleDict
    """Each one's gradient is clipped on its own."""
    judged: Any
    """The model whose result on dev decides which epoch is best, or `None`."""
    metrics: Mapping[str, Any] = {}
    """For `metrics.json`, beside those on dev."""
    keeps_start_unless_beaten = False
    was_rejected = False
    """Whether it has kept its start."""
    can_be_taken_over = True
    """From a run with another objective."""
    is_after_validation = False
    """Whether it learns the held-out labels, so that its figures on those estimate nothing."""
    follows_up: Stage | None = None
    """If that one is rejected, this one is left out."""

    @property
    def file(self) -> str:
        """The name under which it is saved."""
        return self.name

    def enter(self) -> None:
        """Called when its turn comes, whether it is then trained or loaded."""

    def begin(self, rng: random.Random) -> None:
        """Sets the starting weights. It is called again, with the same result, on recovery."""
        raise NotImplementedError

    def batches(self, rng: random.Random, recombine: float = 0.0) -> Sequence[Any]:
        """This process's batches for one pass. That share of the labelled pairs are variants."""
        raise NotImplementedError

    def loss(self, batch: Any) -> Tensor:
        raise NotImplementedError

    def outcome(self) -> dict[str, Any]:
        """What is saved of it, once it has its best weights."""
        return self.trained.state_dict()

    def resume(self, outcome: dict[str, Any]) -> None:
        """Takes up that outcome, whether it is new or was saved."""
        self.trained.load_state_dict(outcome)
