"""The layers of a pretrained encoder, which are faster while they do not learn."""

import torch
from torch import Tensor, nn

from semisup_parsing.nn.int8 import Int8Linear
from semisup_parsing.nn.products import PackedLinear


class RestingLinear(nn.Linear):
    """Keeps its weight packed while it does not learn: in autocast's type, or else in int8."""

    _allows_int8 = False
    _kept: tuple[object, PackedLinear | Int8Linear] | None = None

    @classmethod
    def of(cls, layer: nn.Linear, allows_int8: bool = False) -> "RestingLinear":
        own = cls(layer.in_features, layer.out_features, device="meta")
        own.weight, own.bias = layer.weight, layer.bias
        own._allows_int8 = allows_int8 and layer.in_features % 4 == 0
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
