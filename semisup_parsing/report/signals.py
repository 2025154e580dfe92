"""StructVAE's learning signals on labelled data: figures 4 and 5 and table 3 of the paper."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

import torch
from more_itertools import chunked

from semisup_parsing.data.examples import Example
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.samples import Samples
from semisup_parsing.objectives.structvae import StructVae
from semisup_parsing.report import plots

_BEAMS_SHOWN = 8


class ScoredSample(NamedTuple):
    program: str
    is_gold: bool
    log_q: float
    log_reconstruction: float
    log_prior: float
    signal: float


class ScoredBeam(NamedTuple):
    utterance: str
    samples: list[ScoredSample]

    @property
    def gold_rank(self) -> int | None:
        ordered = sorted(self.samples, key=lambda sample: -sample.signal)
        return next((rank for rank, each in enumerate(ordered, start=1) if each.is_gold), None)


def signal_section(
    model: SemiSupervisedParser, objective: StructVae, examples: Sequence[Example]
) -> dict[str, Any] | None:
    """`None` if no beam holds its gold program."""
    usable = [example for example in examples if not example.error]
    beams = [beam for batch in chunked(usable, 100) for beam in _scored(model, objective, batch)]
    # As in the paper, only the beams that hold the gold program count.
    ranks = [rank for beam in beams if (rank := beam.gold_rank)]
    beams = [beam for beam in beams if beam.gold_rank]
    if not beams:
        return None
    gold = [each.signal for beam in beams for each in beam.samples if each.is_gold]
    others = [each.signal for beam in beams for each in beam.samples if not each.is_gold]
    # The telling beams are those where the parser and the signal disagree.
    distinct = {beam.utterance: beam for beam in beams}.values()
    shown = sorted(distinct, key=lambda beam: beam.samples[0].is_gold == (beam.gold_rank == 1))
    half = min(_BEAMS_SHOWN, len(shown)) // 2
    return {
        "count": len(beams),
        "gold_mean": fmean(gold),
        "other_mean": fmean(others) if others else None,
        "gold_first": ranks.count(1) / len(ranks),
        "histograms": plots.signal_histograms(gold, others),
        "ranks": plots.rank_bars(ranks, objective.samples),
        "beams": shown[len(shown) - half :] + shown[: max(half, 1)],
    }


@torch.no_grad()
def _scored(
    model: SemiSupervisedParser, objective: StructVae, examples: Sequence[Example]
) -> Iterator[ScoredBeam]:
    utterances = [example.required_utterance for example in examples]
    beams = model.parser.parse(utterances, objective.samples)
    if not (samples := Samples(model, utterances, beams)):
        return
    columns = (samples.parser_scores, samples.reconstruction_scores, samples.prior_scores)
    scores = iter(torch.stack([*columns, objective.signals(samples)], dim=1).tolist())
    is_correct = model.parser.language.is_correct
    for example, beam in zip(examples, beams, strict=True):
        utterance, gold = example.pair
        yield ScoredBeam(
            utterance.text,
            [
                ScoredSample(each.program.text, is_correct(each.program, gold), *row)
                for each, row in zip(beam, islice(scores, len(beam)), strict=True)
            ],
        )
