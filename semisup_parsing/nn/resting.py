"""The layers of a pretrained encoder, which are faster while they do not learn."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.nn.products import PackedLinear

_LARGEST_WEIGHT = 64
"""AVX2 adds each two products of a byte and a weight in 16 bits, which more would overflow."""
_TRAILER = 8
"""A row that is rounded to bytes ends with two floats: its step and its lowest number."""


class Int8Linear:
    """
    Rounds weights and inputs to bytes, each row on a scale of its own, so that a result does not
    depend on the rest of the batch. For the CPU, and not differentiable.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        weight = weight.detach()
        self._steps = weight.abs().amax(1).clamp(min=1e-30) / _LARGEST_WEIGHT
        rounded = (weight / self._steps[:, None]).round_()
        self._sums = rounded.sum(1) * self._steps
        # Zeros meet the trailer, which saves cutting it off.
        self._packed = torch.ops.onednn.qlinear_prepack(
            functional.pad(rounded.to(torch.int8), (0, _TRAILER)), None
        )
        self._zeros = torch.zeros_like(self._steps, dtype=torch.long)
        self._bias = torch.zeros_like(self._steps) if bias is None else bias.detach()

    def unpadded(self, inputs: Tensor) -> Tensor:
        """`inputs @ weight.T + bias`."""
        rows = torch.ops.quantized.embedding_bag_byte_prepack.default(inputs)
        # shape of both: (rows, 1)
        step, lowest = rows.view(torch.float32)[:, -2:].chunk(2, dim=1)
        plain_floats = 1.0, 0, torch.float32, "none", (), ""
        sums = torch.ops.onednn.qlinear_pointwise.default(
            rows, 1.0, 0, self._packed, self._steps, self._zeros, None, *plain_floats
        )
        return torch.addcmul(self._bias, sums, step, out=sums).addcmul_(lowest, self._sums)


class RestingLinear(nn.Linear):
    """Keeps its weight packed while it does not learn: in autocast's type, or else in int8."""

    _allows_int8 = False
    _kept: tuple[object, PackedLinear | Int8Linear] | None = None

    @classmethod
    def of(cls, layer: nn.Linear, allows_int8: bool = False) -> "RestingLinear":
        own = cls(layer.in_features, layer.out_features, device="meta")
        own.weight, own.bias = layer.weight, layer.bias
        own._allows_int8 = allows_int8 and layer.in_features % 4 == 0  # to read floats in its rows
        return own

    def train(self, mode: bool = True) -> "RestingLinear":
        if mode and self.weight.requires_grad:
            self._kept = None  # a fused optimizer does not count its changes in `_version`
        return super().train(mode)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_kept": None}  # packed weights cannot be copied

    def forward(self, input: Tensor) -> Tensor:
        weight, device = self.weight, input.device.type
        learns = weight.requires_grad and (self.training or torch.is_grad_enabled())
        if learns or input.requires_grad:
            return super().forward(input)
        is_reduced = torch.is_autocast_enabled(device)
        dtype = torch.get_autocast_dtype(device) if is_reduced else weight.dtype
        key = weight._version, weight.data_ptr(), dtype
        if self._kept is None or self._kept[0] != key:
            self._kept = key, self._packed(dtype)
        return self._kept[1].unpadded(input.flatten(0, -2)).view(*input.shape[:-1], -1)

    def _packed(self, dtype: torch.dtype) -> PackedLinear | Int8Linear:
        if self._allows_int8 and dtype == torch.float32 and self.weight.is_cpu:
            return Int8Linear(self.weight, self.bias)
        return PackedLinear(self.weight, dtype, self.bias)
