from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor

_STEPS_BETWEEN_UPDATES = 5


class WeightAverage:
    """
    A moving average of `parameters` over about the last `horizon` steps. With small batches, it
    parses better than the weights of any one step do.
    """

    def __init__(self, parameters: Sequence[Tensor], horizon: int) -> None:
        self._parameters, self._horizon = parameters if horizon else (), horizon
        self.values = [parameter.detach().clone() for parameter in self._parameters]

    @torch.no_grad()
    def update(self, step: int, is_last_of_epoch: bool) -> None:
        """After step number `step` of the stage, counted from 1."""
        if step % _STEPS_BETWEEN_UPDATES == 0 or is_last_of_epoch:
            # At first the horizon is shorter, so that the untrained weights are soon forgotten.
            horizon = max(min(self._horizon, step / 4), _STEPS_BETWEEN_UPDATES)
            for value, parameter in zip(self.values, self._parameters, strict=True):
                value.lerp_(parameter, _STEPS_BETWEEN_UPDATES / horizon)

    @contextmanager
    def applied(self) -> Iterator[None]:
        current = [parameter.detach().clone() for parameter in self._parameters]
        _copy(self.values, self._parameters)
        try:
            yield
        finally:
            _copy(current, self._parameters)

    def load(self, values: Sequence[Tensor]) -> None:
        if self._horizon:
            _copy(values, self.values)


@torch.no_grad()
def _copy(sources: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)
