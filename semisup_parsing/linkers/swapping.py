"""What the linkers' `swap` methods share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random

from more_itertools import map_reduce

from semisup_parsing.linkers.linker import Mention, Replacement

SWAP_CHANCE = 0.7
_TRIES = 5


def outermost(mentions: Sequence[Mention]) -> list[Mention]:
    """Those that can be replaced without cutting into a longer one."""
    stretches = {(mention.start, mention.end) for mention in mentions}
    return [
        mention
        for mention in mentions
        if not any(
            start < mention.end
            and mention.start < end
            and end - start >= mention.end - mention.start
            for start, end in stretches - {(mention.start, mention.end)}
        )
    ]


def by_value(mentions: Iterable[Mention]) -> dict[str, list[Mention]]:
    return map_reduce(mentions, lambda mention: mention.value)


def fresh(draw: Callable[[], Replacement | None], taken: set[str]) -> Replacement | None:
    """A draw whose value is not yet `taken`, and is from now on, so that values stay distinct."""
    for _ in range(_TRIES):
        if (replacement := draw()) and replacement.value not in taken:
            taken.add(replacement.value)
            return replacement
    return None


def swap_values(
    used: Sequence[Mention], rng: Random, draw: Callable[[Mention], Replacement | None]
) -> dict[Mention, Replacement]:
    """Swaps each value on its own. A stretch that stands for two values stays."""
    mentions, taken = outermost(used), {mention.value for mention in used}
    swaps: dict[Mention, Replacement] = {}
    values = map_reduce(mentions, lambda each: each.start, lambda each: each.value, set)
    for group in by_value(mentions).values():
        if rng.random() >= SWAP_CHANCE or any(len(values[each.start]) > 1 for each in group):
            continue
        if replacement := fresh(partial(draw, rng.choice(group)), taken):
            swaps |= dict.fromkeys(group, replacement)
    return swaps
