"""StructVAE (Yin, Zhou, He and Neubig, 2018)."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Optional

import torch
from torch import Tensor

from semisup_parsing.data.examples import Example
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

    The parser's and the reconstructor's losses weight the samples of one utterance in proportion
    to q(z|x) ** `sharpness`. At 0 they count equally, as in the paper. At 1 the loss is the
    expectation under q that the paper's equation 4 approximates, restricted to the beam.
    """

    trains = ("parser", "reconstructor")

    def __init__(
        self,
        weight: float = 0.1,
        kl_weight: float = 0.1,
        samples: int = 5,
        signal_floor: float = -20.0,
        sharpness: float = 0.0,
        baseline: Optional[Baseline] = None,
    ) -> None:
        super().__init__()
        self.weight = weight
        self.kl_weight = kl_weight
        self.samples = samples
        self.signal_floor = signal_floor
        self.sharpness = sharpness
        self.baseline = baseline or LanguageModelBaseline()
        self.consults = ("prior", *self.baseline.consults)

    def raw_signals(self, samples: Samples) -> Tensor:
        """Before the baseline is taken off, and held constant."""
        divergence = samples.parser_scores - samples.prior_scores
        return (samples.reconstruction_scores - self.kl_weight * divergence).detach()

    def signals(self, samples: Samples) -> Tensor:
        """Differentiable in the baseline only."""
        return self.raw_signals(samples) - self.baseline(samples)

    @torch.no_grad()
    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        drawn = (Samples.search(model, each, self.samples) for each in batches)
        if first := list(islice(filter(None, drawn), _BATCHES_TO_FIT_BASELINE)):
            self.baseline.fit(first, torch.cat([self.raw_signals(samples) for samples in first]))

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        samples = Samples.search(model, utterances, self.samples)
        if not samples:
            return self.no_loss(model)
        signals = self.signals(samples)
        parser_losses = -signals.detach().clamp(min=self.signal_floor) * samples.parser_scores
        losses = self._weights(samples) * (parser_losses - samples.reconstruction_scores)
        return self.weight * (losses + signals**2).mean()

    def _weights(self, samples: Samples) -> Tensor:
        """Shape: (samples,). Their mean over each beam is 1."""
        weights = []
        for beam in samples.beams:
            powers = [math.exp(self.sharpness * (each.score - beam[0].score)) for each in beam]
            weights += [len(beam) * power / sum(powers) for power in powers]
        return samples.parser_scores.new_tensor(weights)
