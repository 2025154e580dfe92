"""What the encoder makes of a source, whichever program is then written."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from semisup_parsing.grammar.tables import GATES
from semisup_parsing.nn.memory import Memory

_SUREST = 3.0
"""A logit of `Presence` counts up to this, since it is too sure of words that it has not met."""


class Reading(NamedTuple):
    """The last two are empty without spans."""

    gist: NDArray[numpy.float32]
    """A unit vector, which is alike for sources of like meaning. Empty without `Pretrained`."""
    is_value: NDArray[numpy.float32]
    """The tagger's probability for each token, then padding."""
    presence: NDArray[numpy.float32]
    """The log-odds that the program has each action."""

    def regret(self, derivation: Iterable[int]) -> float:
        """How much less likely `Presence` finds its set of actions than the likeliest set."""
        if not len(self.presence):
            return 0.0
        last = len(self.presence) - 1  # the unknown token, which stands for every copy
        own = self.presence[list({min(action, last) for action in derivation})]
        return float(self.presence.clip(min=0).sum() - own.sum())


def readings_of(memory: Memory) -> list[Reading]:
    presence = memory.presence.float().clamp(-_SUREST, _SUREST)
    presence[:, :GATES] = 0  # no derivation names these
    is_value = memory.spans.is_value if memory.spans else presence
    columns = (each.cpu().numpy() for each in (memory.gist, is_value, presence))
    return list(map(Reading, *columns, strict=True))
