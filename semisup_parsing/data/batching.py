"""Seeded draws and batches."""

import random
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import regex
import torch.distributed
from allennlp.common.util import is_distributed
from more_itertools import chunked, partition

from semisup_parsing.errors import InputError

_BATCHES_PER_POOL = 8


def subset[T](items: Sequence[T], size: int | None, seed: int, setting: str) -> Sequence[T]:
    """`size` items, in their own order, or all of them for `None`."""
    if size is None:
        return items
    if not 0 < size <= len(items):
        raise InputError(
            f"`{setting}` is {size:,}, but it must be from 1 to the {len(items):,} records "
            "in the data, or null for all of them"
        )
    return [items[index] for index in sorted(random.Random(seed).sample(range(len(items)), size))]


def wording(utterance: str) -> str:
    """The same for utterances that differ only in case, spacing or final punctuation."""
    letters = "".join(unicodedata.normalize("NFKC", utterance).casefold().split())
    return regex.sub(r"(?r)\p{Terminal_Punctuation}+$", "", letters)


def split_off[T](
    items: Sequence[T], share: float, seed: int, key: Callable[[T], Hashable]
) -> tuple[list[T], list[T]]:
    """The rest, and a seeded `share` of the items. Those with one `key` stay together."""
    room = max(round(share * len(items)), 1)
    shuffled = draw(items, len(items), random.Random(f"{seed} held out"))
    sizes = Counter(map(key, shuffled))
    if not (share > 0 and room < len(items) and len(sizes) > 1):
        raise InputError(
            f"`held_out` is {share}, but it must be a share that leaves some labels, "
            f"of {len(sizes):,} distinct utterance(s)"
        )
    room = max(room, min(sizes.values()))
    held = set()
    for group, size in sizes.items():
        if size <= room:
            held.add(group)
            room -= size
    rest, part = partition(lambda item: key(item) in held, shuffled)
    return list(rest), list(part)


def draw[T](items: Sequence[T], count: int, rng: random.Random) -> list[T]:
    """`count` items in random order. None comes twice before all have come once."""
    drawn: list[T] = []
    while len(drawn) < count:
        drawn += rng.sample(items, min(len(items), count - len(drawn)))
    return drawn


def batches_of_similar_size[T](
    shuffled: Sequence[T], batch_size: int, size: Callable[[T], int], rng: random.Random
) -> list[list[T]]:
    """
    A batch takes as many steps as its longest item, so items are sorted by size, but only within
    small pools, which keeps the batches varied.
    """
    pools = chunked(shuffled, batch_size * _BATCHES_PER_POOL)
    batches = [batch for pool in pools for batch in chunked(sorted(pool, key=size), batch_size)]
    rng.shuffle(batches)
    return batches


def own_share[T](batches: list[T]) -> list[T]:
    """This process's batches. All processes get as many, so the first few may be used twice."""
    if not is_distributed():
        return batches
    rank, processes = torch.distributed.get_rank(), torch.distributed.get_world_size()
    steps = -(-len(batches) // processes)
    return [batches[(step * processes + rank) % len(batches)] for step in range(steps)]
