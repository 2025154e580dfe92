import torch
from torch import Tensor


def dropout_mask(shape: tuple[int, ...], rate: float, device: torch.device) -> Tensor:
    """
    Zeros with probability `rate`, and else 1 / (1 - rate). Drawing random numbers is most of the
    cost of dropout on a CPU, so each draw of 64 bits serves four elements.
    """
    size = torch.Size(shape).numel()
    draws = torch.empty(-(-size // 4), dtype=torch.int64, device=device).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[:size].view(shape).float()
    return uniform.ge_((rate - 0.5) * 2**16).div_(1 - rate)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    return values * dropout_mask(values.shape, rate, values.device) if training and rate else values


class Dropout(torch.nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training)
