"""Products in bytes, for a CPU that has no bf16. They are not differentiable."""

import torch
from torch import Tensor
from torch.nn import functional

from semisup_parsing.nn.products import padded

_LARGEST_WEIGHT = 64
"""AVX2 adds each two products of a byte and a weight in 16 bits, which more would overflow."""
_TRAILER = 8
"""A row that is rounded to bytes ends with two floats: its step and its lowest number."""
_ROUNDED_ZERO = torch.tensor(128.0, device="cpu")
_HALF_RANGE = 127.5


class _RoundedWeight:
    """Each row has a scale of its own. `spare` columns of zeros follow."""

    def __init__(self, weight: Tensor, spare: int = 0) -> None:
        weight = weight.detach()
        self._steps = weight.abs().amax(1).clamp(min=1e-30) / _LARGEST_WEIGHT
        rounded = (weight / self._steps[:, None]).round_()
        self.row_sums = rounded.sum(1) * self._steps
        self._packed = torch.ops.onednn.qlinear_prepack(
            functional.pad(rounded.to(torch.int8), (0, spare)), None
        )
        self._zeros = torch.zeros_like(self._steps, dtype=torch.long)

    def times(self, rows: Tensor, step: float = 1.0, bias: Tensor | None = None) -> Tensor:
        """`step * rows @ weight.T + bias`, from bytes to floats."""
        plain_floats = 1.0, 0, torch.float32, "none", (), ""
        return torch.ops.onednn.qlinear_pointwise.default(
            rows, step, 0, self._packed, self._steps, self._zeros, bias, *plain_floats
        )


class Int8Linear:
    """Rounds each input row on its own scale, so that no result depends on the rest of a batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._weight = _RoundedWeight(weight, _TRAILER)  # which saves cutting the trailers off
        self._bias = weight.new_zeros(len(weight)) if bias is None else bias.detach()

    def unpadded(self, inputs: Tensor) -> Tensor:
        """`inputs @ weight.T + bias`. Their width is a multiple of 4."""
        rows = torch.ops.quantized.embedding_bag_byte_prepack.default(inputs)
        # shape of both: (rows, 1)
        step, lowest = rows.view(torch.float32)[:, -2:].chunk(2, dim=1)
        sums = self._weight.times(rows)
        torch.addcmul(self._bias, sums, step, out=sums)
        return sums.addcmul_(lowest, self._weight.row_sums)


class BoundedInt8Linear:
    """For inputs from -1 to 1, as a decoder's states are."""

    def __init__(self, weight: Tensor) -> None:
        self._weight = _RoundedWeight(weight)
        self._bias = -self._weight.row_sums

    def __call__(self, inputs: Tensor) -> Tensor:
        """`inputs @ weight.T`."""
        rows = padded(torch.add(_ROUNDED_ZERO, inputs, alpha=_HALF_RANGE), torch.uint8)
        return self._weight.times(rows, 1 / _HALF_RANGE, self._bias)[: len(inputs)]
