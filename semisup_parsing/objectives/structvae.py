"""StructVAE (Yin, Zhou, He and Neubig, 2018)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Optional

import torch
from torch import Tensor

from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.baselines import Baseline, LanguageModelBaseline
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.objectives.samples import Samples

_BATCHES_TO_FIT_BASELINE = 20


@Objective.register("structvae")
class StructVae(Objective):
    """
    Each program z in the beam of an utterance x has the learning signal

        log p(x|z) - kl_weight * (log q(z|x) - log p(z)) - b(x)

    The parser follows it by REINFORCE, with signals below `signal_floor` raised to that. The
    reconstructor learns to write x from each z, and the baseline b to make the signal small.
    """

    trains = ("parser", "reconstructor")

    def __init__(
        self,
        weight: float = 0.1,
        kl_weight: float = 0.1,
        samples: int = 5,
        signal_floor: float = -20.0,
        baseline: Optional[Baseline] = None,
    ) -> None:
        super().__init__()
        self.weight = weight
        self.kl_weight = kl_weight
        self.samples = samples
        self.signal_floor = signal_floor
        self.baseline = baseline or LanguageModelBaseline()
        self.consults = ("prior", *self.baseline.consults)

    def raw_signals(self, samples: Samples) -> Tensor:
        """Before the baseline is taken off, and held constant."""
        divergence = samples.parser_scores - samples.prior_scores
        return (samples.reconstruction_scores - self.kl_weight * divergence).detach()

    @torch.no_grad()
    def prepare(self, model: SemiSupervisedParser, batches: Iterator[Sequence[Utterance]]) -> None:
        drawn = (Samples(model, each, self.samples) for each in batches)
        if first := list(islice(filter(None, drawn), _BATCHES_TO_FIT_BASELINE)):
            self.baseline.fit(first, torch.cat([self.raw_signals(samples) for samples in first]))

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        samples = Samples(model, utterances, self.samples)
        if not samples:
            return next(model.parameters()).new_zeros(())
        signals = self.raw_signals(samples) - self.baseline(samples)
        parser_losses = -signals.detach().clamp(min=self.signal_floor) * samples.parser_scores
        return self.weight * (parser_losses - samples.reconstruction_scores + signals**2).mean()
