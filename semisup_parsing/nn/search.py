"""Grammar-constrained beam search over a batch of sources, the same on every device."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import nn

from semisup_parsing.errors import InputError
from semisup_parsing.nn.arrays import Arrays, HostArrays
from semisup_parsing.nn.beams import Beams
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Source, SourceBatch
from semisup_parsing.nn.grouping import length_groups
from semisup_parsing.nn.search_weights import SearchWeights
from semisup_parsing.nn.stacks import Moves
from semisup_parsing.nn.trail import Found

_STEPS_BETWEEN_SYNCS = 8

# For a CPU and for a GPU: what one more search costs, in tokens of padding; and the most seats
# that one search should have, to stay in the cache or in memory.
_CPU_LIMITS = (1_500, 1_000)
_GPU_LIMITS = (200_000, 40_000)


class BeamSearch(nn.Module):
    """
    `max_steps` bounds the length of a derivation. Actions that could not be closed within it are
    pruned after the softmax, so the beam is never empty and scores do not depend on the limit.

    With `skip_idle`, a step leaves out the work that is not needed. Finding that out waits for the
    device, so it is done on the CPU only.
    """

    def __init__(self, decoder: Decoder, max_steps: int, skip_idle: bool = True) -> None:
        super().__init__()
        fewest = decoder.tables.steps_to_close[decoder.tables.root]
        if max_steps < fewest:
            raise InputError(f"max_steps is {max_steps}, but the shortest program takes {fewest}")
        self.decoder = decoder
        self.moves = Moves(decoder)
        self.max_steps = max_steps
        self.skip_idle = skip_idle
        self._watched = tuple(decoder.parameters())
        self._prepared: tuple[object, SearchWeights] | None = None

    def train(self, mode: bool = True) -> "BeamSearch":
        if mode:
            self._prepared = None  # a fused optimizer does not count its changes in `_version`
        return super().train(mode)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_prepared": None}  # packed weights cannot be copied

    def forward(self, sources: Sequence[Source], beam_size: int) -> list[Iterator[Found]]:
        """
        For each source, the derivations that were finished in its beam, best first. There are at
        least `beam_size`, if the language has as many. Call it in evaluation mode.
        """
        return self._in_groups(sources, beam_size, sampling=False)

    def sample(self, sources: Sequence[Source]) -> list[list[int]]:
        """One derivation for each source, with each action drawn by its probability."""
        return [next(found).derivation for found in self._in_groups(sources, 1, sampling=True)]

    @torch.inference_mode()
    def _in_groups(
        self, sources: Sequence[Source], beam_size: int, sampling: bool
    ) -> list[Iterator[Found]]:
        overhead, most_seats = _CPU_LIMITS if self.decoder.device.type == "cpu" else _GPU_LIMITS
        results: dict[int, Iterator[Found]] = {}
        for group in length_groups(list(map(len, sources)), overhead):
            parts = math.ceil(len(group) * beam_size / most_seats)
            size = math.ceil(len(group) / parts)
            for part in (group[start : start + size] for start in range(0, len(group), size)):
                found = self._search([sources[index] for index in part], beam_size, sampling)
                results.update(zip(part, found, strict=True))
        return [results[index] for index in range(len(sources))]

    def _search(
        self, sources: Sequence[Source], beam_size: int, sampling: bool
    ) -> list[Iterator[Found]]:
        device = self.decoder.device
        skip_idle = self.skip_idle and device.type == "cpu"
        arrays = HostArrays() if skip_idle else Arrays(device)
        weights = self._weights()
        memory = self.decoder.encode(SourceBatch.of(sources, device), weights.cast)
        beams = Beams(weights, self.moves, arrays, memory, beam_size, self.max_steps, sampling)
        for step in range(1, self.max_steps + 1):
            beams.advance(step)
            if (skip_idle or step % _STEPS_BETWEEN_SYNCS == 0) and not beams.drop_finished():
                break
        return beams.trail.finished(len(sources))

    def _weights(self) -> SearchWeights:
        """Prepared once, and again whenever a parameter has changed or moved."""
        parameters = [(each._version, each.data_ptr()) for each in self._watched]
        key = (parameters, self.decoder.product_dtype)
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = (key, SearchWeights(self.decoder))
        return self._prepared[1]
