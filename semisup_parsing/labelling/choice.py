"""Chooses the utterances whose labels would teach a parser most."""

import heapq
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from more_itertools import chunked, unique_everseen
from numpy.typing import NDArray

from semisup_parsing.data.batching import wording
from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.data.start import fingerprint
from semisup_parsing.models.prediction import Prediction

MOST_SUGGESTIONS = 2_000
_PARSED_PER_PLACE, _FEWEST_PARSED = 20, 2_000
_CANDIDATES_PER_PLACE = 4
_AT_ONCE = 1_024
_HASHED, _LONG_WORD = 1_021, 8


def drawn_from(pool: Iterable[Record], labelled: Iterable[Record], count: int) -> list[Record]:
    """Enough to choose `count` from: each wording once, and none that has a label."""
    known = {wording(each.utterance or "") for each in labelled}
    distinct = unique_everseen(pool, lambda each: wording(each.utterance or ""))
    new = (each for each in distinct if wording(each.utterance or "") not in known)
    size = max(_PARSED_PER_PLACE * count, _FEWEST_PARSED)
    # By a hash, so that the draw is the same each time, and a long file is never held.
    return heapq.nsmallest(size, new, key=lambda each: fingerprint(each.utterance or ""))


def suggestions(model: Any, records: Sequence[Record], count: int) -> list[Prediction]:
    """Of the least sure predictions, those that best stand for the others. The best is first."""
    found = sorted(_predicted(model, records), key=lambda each: -each[0])
    if not (found := found[: _CANDIDATES_PER_PLACE * count]):
        return []
    needs, gists, predictions = zip(*found, strict=True)
    chosen = representatives(numpy.array(gists), numpy.array(needs, numpy.float32), count)
    return [predictions[number] for number in chosen]


def _predicted(model: Any, records: Sequence[Record]) -> Iterator[tuple[float, Any, Prediction]]:
    """Each with its need of a label, and its gist."""
    parser = getattr(model, "parser", model)
    for part in chunked(records, _AT_ONCE):
        examples = [Example.of(record, parser.language) for record in part]
        beams = model.parse([example.utterance for example in examples])
        for example, beam, prediction in zip(
            examples, beams, parser.predictions(examples, beams), strict=True
        ):
            gist = beam[0].reading.gist if beam else parser.gists([example.utterance])[0]
            gist = gist if len(gist) else _hashed_words(example.required_utterance.words)
            # Not by its confidence, which is lowest for text that no program is right for.
            chance = 0.0 if prediction.score is None else math.exp(prediction.score)
            yield 1 - chance, gist, prediction


def _hashed_words(words: Sequence[str]) -> NDArray[numpy.float32]:
    """A gist for a parser without a pretrained encoder. Short words say little."""
    places = [zlib.crc32(word.encode(errors="replace")) % _HASHED for word in words]
    counts = numpy.bincount(places, [min(len(word), _LONG_WORD) for word in words], _HASHED)
    return (counts / max(float(numpy.linalg.norm(counts)), 1.0)).astype(numpy.float32)


def representatives(
    gists: NDArray[numpy.float32], needs: NDArray[numpy.float32], count: int
) -> list[int]:
    """Each in turn most raises the sum of needs, times the likeness to the nearest chosen one."""
    centred = gists - gists.mean(0)
    centred /= numpy.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-6)
    likeness, covered = centred @ centred.T, numpy.zeros_like(needs)

    def gain(number: int) -> float:
        return float((likeness[number] - covered).clip(min=0) @ needs)

    # Gains only fall, so one that still leads once it is renewed is the best.
    waiting, chosen = sorted((-gain(number), number) for number in range(len(needs))), list[int]()
    while waiting and len(chosen) < count:
        _, number = heapq.heappop(waiting)
        renewed = (-gain(number), number)
        if waiting and waiting[0] < renewed:
            heapq.heappush(waiting, renewed)
        else:
            chosen.append(number)
            covered = numpy.maximum(covered, likeness[number])
    return chosen
