"""StructVAE (Yin, Zhou, He and Neubig, 2018)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Optional

import torch
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Program, Utterance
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

    The parser follows it by REINFORCE, clipped to `signal_floor` and `signal_ceiling`. The
    reconstructor learns to write x from z, and the baseline b to make the signal small.

    A beam is no sample from q: below its first places are programs that a trained parser all but
    rules out. So within a beam, the parser's and the reconstructor's losses weight each z in
    proportion to q(z|x) * exp(signal / `temperature`). With no temperature, all count equally.
    Those with less than `least_weight` of their beam are left out, which saves most of the
    backward pass.
    """

    trains = ("parser", "reconstructor")

    def __init__(
        self,
        weight: float = 0.2,
        kl_weight: float = 0.1,
        samples: int = 5,
        signal_floor: float = 0.0,
        signal_ceiling: Optional[float] = 5.0,
        temperature: Optional[float] = 2.0,
        baseline: Optional[Baseline] = None,
        least_weight: float = 0.02,
    ) -> None:
        super().__init__()
        self.weight = weight
        self.kl_weight = kl_weight
        self.samples = samples
        self.signal_floor = signal_floor
        self.signal_ceiling = signal_ceiling
        self.temperature = temperature
        self.least_weight = least_weight
        self.baseline = baseline or LanguageModelBaseline()
        self.consults = ("prior", *self.baseline.consults)

    def raw_signals(self, samples: Samples) -> Tensor:
        """Before the baseline is taken off, and held constant."""
        divergence = samples.search_scores - samples.prior_scores
        return (samples.reconstruction_scores - self.kl_weight * divergence).detach()

    def signals(self, samples: Samples) -> Tensor:
        """Differentiable in the baseline only."""
        return self.raw_signals(samples) - self.baseline(samples)

    @torch.no_grad()
    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        drawn = (Samples.search(model, each, self.samples) for each in batches)
        if first := list(islice(filter(None, drawn), _BATCHES_TO_FIT_BASELINE)):
            self.baseline.fit(first, torch.cat([self.raw_signals(samples) for samples in first]))

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        samples = Samples.search(model, utterances, self.samples)
        if not samples:
            return self.no_loss(model)
        with torch.set_grad_enabled(not self.temperature):  # else the few that count are rescored
            raw_signals = self.raw_signals(samples)
        signals = raw_signals - self.baseline(samples)
        samples, weights, rewards = self._weighted(samples, signals.detach())
        rewards = rewards.clamp(self.signal_floor, self.signal_ceiling)
        losses = -rewards * samples.parser_scores - samples.reconstruction_scores
        return self.weight * ((weights * losses).sum() / len(signals) + (signals**2).mean())

    def _weighted(self, samples: Samples, signals: Tensor) -> tuple[Samples, Tensor, Tensor]:
        """The samples that count, with their weights, whose mean in a beam is 1, and signals."""
        if not self.temperature:
            return samples, torch.ones_like(signals), signals
        logits = samples.search_scores + signals / self.temperature
        shares = [beam.softmax(0) for beam in logits.split(list(map(len, samples.beams)))]
        # Negated, so that a NaN reaches the trainer, which skips the step.
        counts = ~torch.cat([beam < beam.max().clamp(max=self.least_weight) for beam in shares])
        weights = torch.cat([beam * len(beam) for beam in shares])
        return samples.only(counts.tolist()), weights[counts], signals[counts]


@Objective.register("structvae_paper")
class PaperStructVae(StructVae):
    """With the paper's estimator and settings: samples count equally, and may be pushed down."""

    def __init__(
        self,
        weight: float = 0.1,
        signal_floor: float = -20.0,
        signal_ceiling: Optional[float] = None,
        temperature: Optional[float] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            weight,
            signal_floor=signal_floor,
            signal_ceiling=signal_ceiling,
            temperature=temperature,
            **kwargs,
        )
