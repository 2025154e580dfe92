"""Keeps the processes of a distributed run in step. With one process, nothing is exchanged."""

from collections.abc import Sequence

import torch
import torch.distributed
from allennlp.common.util import is_distributed
from torch import Tensor, nn


def rank() -> int:
    return torch.distributed.get_rank() if is_distributed() else 0


def count() -> int:
    return torch.distributed.get_world_size() if is_distributed() else 1


def own_part[T](items: Sequence[T]) -> Sequence[T]:
    return items[rank() :: count()]


def wait_for_all() -> None:
    if is_distributed():
        torch.distributed.barrier()


def gathered[T](value: T) -> list[T]:
    """The value of each process, by rank."""
    if not is_distributed():
        return [value]
    values = [value] * count()
    torch.distributed.all_gather_object(values, value)
    return values


def share_weights(module: nn.Module) -> None:
    """Gives every process the weights of the first."""
    if is_distributed():
        for tensor in module.state_dict().values():
            torch.distributed.broadcast(tensor, src=0)


def average_gradients(parameters: Sequence[Tensor]) -> None:
    """A process that has no gradient for a parameter contributes zeros."""
    if not is_distributed():
        return
    gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
    flat = nn.utils.parameters_to_vector([gradient.contiguous() for gradient in gradients])
    torch.distributed.all_reduce(flat)
    flat /= count()
    for parameter, part in zip(
        parameters, flat.split([p.numel() for p in parameters]), strict=True
    ):
        parameter.grad = part.view_as(parameter)
