"""Splits a batch where padding it to its longest sequence would cost more than a second pass."""

from collections.abc import Sequence

import torch
from torch import Tensor


def padded_length(length: int) -> int:
    """A multiple of 8, which suits vector instructions and keeps the shapes few."""
    return -(-length // 8) * 8


def length_groups(lengths: Sequence[int], overhead: int) -> list[list[int]]:
    """
    Groups of indices with the least total cost, where a group costs its padded tokens plus
    `overhead`: the price of one more pass, in tokens.
    """
    by_length: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        by_length.setdefault(padded_length(length), []).append(index)
    widths = sorted(by_length)

    # The cheapest way to cover the first few widths: its cost and its groups.
    best: list[tuple[int, list[list[int]]]] = [(0, [])]
    for end, width in enumerate(widths):
        options, last_group = [], list[int]()
        for start in range(end, -1, -1):
            last_group = by_length[widths[start]] + last_group
            cost, groups = best[start]
            options.append((cost + overhead + width * len(last_group), [*groups, last_group]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def in_given_order(scores: Sequence[Tensor], places: Sequence[int]) -> Tensor:
    """Joins the groups' scores, of which the i-th belongs at `places[i]`."""
    joined = torch.cat(list(scores))
    order = sorted(range(len(places)), key=places.__getitem__)
    return joined[torch.tensor(order, device=joined.device)]
