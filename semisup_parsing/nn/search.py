"""Grammar-constrained beam search over a batch of sources, the same on every device."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import nn

from semisup_parsing.errors import InputError
from semisup_parsing.memory import reuse_freed_tensors
from semisup_parsing.nn.arrays import Arrays, HostArrays
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.grouping import length_groups
from semisup_parsing.nn.hypotheses import Hypotheses
from semisup_parsing.nn.reading import readings_of
from semisup_parsing.nn.search_weights import SearchWeights
from semisup_parsing.nn.selection import Selection
from semisup_parsing.nn.source import Source, SourceBatch
from semisup_parsing.nn.trail import Found
from semisup_parsing.nn.transition import Transition

_STEPS_BETWEEN_SYNCS = 8

# For a CPU and for a GPU: what one more search costs, in tokens of padding; and the most
# hypotheses that one search should have, to stay in the cache or in memory.
_CPU_LIMITS = (1_500, 1_000)
_GPU_LIMITS = (200_000, 40_000)
_USUAL_COPIES = 400
"""A hypothesis of a source with more takes as much memory as several."""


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

    def forward(
        self, sources: Sequence[Source], beam_size: int, margin: float = math.inf
    ) -> list[Iterator[Found]]:
        """
        For each source, the derivations that were finished in its beam, best first. There are at
        least `beam_size`, if the language has as many and no `margin` gives up those that fall
        so far behind. Call it in evaluation mode.
        """
        return self._in_groups(sources, beam_size, margin, sampling=False)

    def sample(self, sources: Sequence[Source]) -> list[list[int]]:
        """One derivation for each source, with each action drawn by its probability."""
        return [
            next(found).derivation for found in self._in_groups(sources, 1, math.inf, sampling=True)
        ]

    @torch.inference_mode()
    def _in_groups(
        self, sources: Sequence[Source], beam_size: int, margin: float, sampling: bool
    ) -> list[Iterator[Found]]:
        overhead, most_hypotheses = (
            _CPU_LIMITS if self.decoder.device.type == "cpu" else _GPU_LIMITS
        )
        reuse_freed_tensors()
        results: dict[int, Iterator[Found]] = {}
        for group in length_groups([len(each.tokens) for each in sources], overhead):
            weight = max(max(len(sources[index].copies) for index in group) / _USUAL_COPIES, 1)
            parts = math.ceil(len(group) * beam_size * weight / most_hypotheses)
            size = math.ceil(len(group) / parts)
            for part in (group[start : start + size] for start in range(0, len(group), size)):
                found = self._search(
                    [sources[index] for index in part], beam_size, margin, sampling
                )
                results.update(zip(part, found, strict=True))
        return [results[index] for index in range(len(sources))]

    def _search(
        self, sources: Sequence[Source], beam_size: int, margin: float, sampling: bool
    ) -> list[Iterator[Found]]:
        device = self.decoder.device
        skip_idle = self.skip_idle and device.type == "cpu"
        arrays = HostArrays() if skip_idle else Arrays(device)
        weights = self._weights()
        memory = self.decoder.encode(SourceBatch.of(sources, device), weights.cast)
        hypotheses = Hypotheses(self.decoder.moves, arrays, len(sources), beam_size, self.max_steps)
        transition = Transition(weights, arrays, memory, beam_size, sampling)
        selection = Selection(arrays, arrays.of(weights.choices), len(sources), beam_size, margin)
        for step in range(1, self.max_steps + 1):
            selection(hypotheses, transition(hypotheses), steps_left=self.max_steps - step)
            if skip_idle or step % _STEPS_BETWEEN_SYNCS == 0:
                is_open = hypotheses.is_open.reshape(-1, beam_size).any(1)
                (unfinished,) = arrays.library.where(is_open)  # this waits for the device
                if not len(unfinished):
                    break
                # Dropping sources copies the memory, so let a few finished ones gather first.
                if len(unfinished) <= 0.75 * len(is_open):
                    selection.keep_sources(hypotheses, unfinished)
                    transition.keep_sources(unfinished)
        return selection.trail.finished(readings_of(memory))

    def _weights(self) -> SearchWeights:
        """Prepared once, and again whenever a parameter has changed or moved."""
        parameters = [(each._version, each.data_ptr()) for each in self._watched]
        key = (parameters, self.decoder.product_dtype)
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = (key, SearchWeights(self.decoder))
        return self._prepared[1]
