"""
Matrix products, the only work that is done in reduced precision.

On the CPU most run through oneDNN, which compiles a kernel for each shape that it meets, which
takes longer than most products do. So the rows are padded to one of a few sizes.
"""

import math
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from semisup_parsing.errors import InputError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
_TINY_PRODUCT = 400_000  # multiplications
_SMALL_WEIGHT = 400_000  # numbers


class Precision:
    """
    `"fp32"`, `"bf16"`, or `"auto"`: bf16 on a CPU that has instructions for it, else fp32. On any
    other CPU with AVX2, `"auto"` allows int8 in the largest products that need no gradient.
    """

    def __init__(self, name: str = "auto") -> None:
        if name not in ("auto", *_DTYPES):
            raise InputError(f"precision is 'auto', 'fp32' or 'bf16', not {name!r}")
        self._name = name
        self._cpu_has_bf16 = torch.cpu._is_avx512_bf16_supported()
        self.allows_int8 = (
            name == "auto" and not self._cpu_has_bf16 and torch.cpu._is_avx2_supported()
        )

    def on(self, device: torch.device) -> torch.dtype:
        if self._name == "auto":
            return torch.bfloat16 if device.type == "cpu" and self._cpu_has_bf16 else torch.float32
        return _DTYPES[self._name]


def rounded_up(size: int) -> int:
    """The next of 1 ... 8, 10, 12, 14, 16, 20, 24 ...: four sizes to each doubling."""
    step = 1 << max(size.bit_length() - 3, 0)
    return -(-size // step) * step


def padded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """`rows` as `dtype`, with rows of zeros added up to a round number."""
    count = rows.shape[0]
    size = rounded_up(count)
    if size == count:
        return (rows if rows.dtype == dtype else rows.to(dtype)).contiguous()
    result = rows.new_empty((size, rows.shape[1]), dtype=dtype)
    result[:count] = rows
    result[count:] = 0
    return result


def linear(
    inputs: Tensor, weight: Tensor, dtype: torch.dtype, bias: Tensor | None = None
) -> Tensor:
    """`inputs @ weight.T + bias`, computed and returned as `dtype`. Differentiable."""
    if dtype == torch.float32:
        return functional.linear(inputs.float(), weight, bias)
    return _ReducedLinear.apply(inputs, weight, dtype, bias)


def weight_gradient(d_outputs: Tensor, inputs: Tensor, dtype: torch.dtype) -> Tensor:
    """The gradient of the weight in `inputs @ weight.T`, as `dtype`."""
    return padded(d_outputs, dtype).t() @ padded(inputs, dtype)


class _ReducedLinear(torch.autograd.Function):
    """Autograd would undo each cast and each padding with a copy of its own."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weight: Tensor, dtype: torch.dtype, bias: Tensor | None
    ) -> Tensor:
        context.operands = rounded_inputs, weight = padded(inputs, dtype), weight.to(dtype)
        bias = None if bias is None else bias.to(dtype)
        return functional.linear(rounded_inputs, weight, bias)[: len(inputs)]

    @staticmethod
    def backward(context: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.operands
        count, d_outputs = len(d_outputs), padded(d_outputs, weight.dtype)
        d_bias = d_outputs.sum(0) if context.needs_input_grad[3] else None
        d_weight = weight_gradient(d_outputs, inputs, weight.dtype)
        return (d_outputs @ weight)[:count], d_weight, None, d_bias


@cache
def _fewest_to_pack(dtype: torch.dtype) -> float:
    """On CPUs from before bf16, a plain fp32 product by a weight in the cache is the faster."""
    if not torch.backends.mkldnn.is_available():
        return math.inf
    if dtype == torch.float32:
        return 0 if torch.cpu._is_avx512_bf16_supported() else _SMALL_WEIGHT
    return 0 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else math.inf


class PackedLinear:
    """Multiplies by a weight that is laid out once for many products. Not differentiable."""

    def __init__(self, weight: Tensor, dtype: torch.dtype, bias: Tensor | None = None) -> None:
        self.dtype = dtype
        self.weight = weight.detach().to(dtype).contiguous()
        self._bias = None if bias is None else bias.detach().to(dtype)
        # A call to oneDNN has a fixed cost that a tiny fp32 product does not win back.
        self._plain_up_to = _TINY_PRODUCT // weight.numel() if dtype == torch.float32 else 0.0
        if weight.is_cpu and weight.numel() >= _fewest_to_pack(dtype):
            self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight, 64)
            self._multiply = torch.ops.mkldnn._linear_pointwise.default
        else:
            self._plain_up_to = math.inf

    def __call__(self, inputs: Tensor) -> Tensor:
        """`inputs @ weight.T + bias`, in this layer's dtype."""
        count = inputs.shape[0]
        if count <= self._plain_up_to:
            return self.unpadded(inputs)
        result = self.unpadded(padded(inputs, self.dtype))
        return result if result.shape[0] == count else result[:count]

    def unpadded(self, inputs: Tensor) -> Tensor:
        """For a caller whose rows come in few sizes already."""
        inputs = inputs if inputs.dtype == self.dtype else inputs.to(self.dtype)
        if inputs.shape[0] <= self._plain_up_to:
            return functional.linear(inputs, self.weight, self._bias)
        return self._multiply(inputs, self._packed, self._bias, "none", [], "")
