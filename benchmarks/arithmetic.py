"""How fast this machine multiplies matrices, and how many such operations some work takes."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from semisup_parsing.nn.products import PackedLinear


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def product_rate(dtype: torch.dtype) -> float:
    """Operations a second in the decoder's largest product, at its most favourable size."""
    layer, rows = PackedLinear(torch.randn(1024, 768), dtype), torch.randn(1024, 768).to(dtype)
    return 2 * 1024 * 768 * 1024 / min(seconds(lambda: layer(rows)) for _ in range(50))


class OperationCounter(TorchDispatchMode):
    """Counts the multiplications and additions of the matrix products that are run."""

    total = 0

    def __torch_dispatch__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        match function.overloadpacket.__name__:
            case "mm" | "bmm" | "matmul" | "linear" | "_linear_pointwise":
                self.total += 2 * result.numel() * args[0].shape[-1]
            case "addmm":
                self.total += 2 * result.numel() * args[1].shape[-1]
            case "lstm":
                self._count_lstm(args[0], *args[2][:2], passes=1)
            case "mkldnn_rnn_layer":
                self._count_lstm(*args[:3], passes=1)
            case "mkldnn_rnn_layer_backward":
                self._count_lstm(*args[:3], passes=2)
        return result

    def _count_lstm(self, inputs: torch.Tensor, *weights: torch.Tensor, passes: int) -> None:
        tokens = inputs.shape[0] * inputs.shape[1]
        self.total += passes * 2 * tokens * sum(weight.numel() for weight in weights)


def operations(work: Callable[[], object]) -> int:
    with OperationCounter() as counter:
        work()
    return counter.total
