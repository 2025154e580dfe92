"""Baselines b(x): what the learning signal of an utterance is expected to be."""

from collections.abc import Sequence

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from semisup_parsing.objectives.samples import Samples


class Baseline(nn.Module, Registrable):
    default_implementation = "language_model"

    consults: tuple[str, ...] = ()
    """The parts of the model that it reads, as for `Objective`."""

    def forward(self, samples: Samples) -> Tensor:
        """Shape: (samples,)."""
        raise NotImplementedError

    def fit(self, batches: Sequence[Samples], signals: Tensor) -> None:
        """Starts from values that suit the raw `signals` of all the samples of `batches`."""
        raise NotImplementedError


@Baseline.register("language_model")
class LanguageModelBaseline(Baseline):
    """b(x) = a log p(x) + c, where p is the utterance model."""

    consults = ("utterance_model",)

    def __init__(self) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.ones(()))
        self.intercept = nn.Parameter(torch.zeros(()))

    def forward(self, samples: Samples) -> Tensor:
        return self.slope * self._log_probabilities(samples) + self.intercept

    def fit(self, batches: Sequence[Samples], signals: Tensor) -> None:
        scores = torch.cat([self._log_probabilities(samples) for samples in batches])
        inputs = torch.stack([scores, torch.ones_like(scores)], dim=1).cpu().double()
        slope, intercept = torch.linalg.lstsq(inputs, signals.cpu().double()[:, None]).solution
        self.slope.data.fill_(slope.item())
        self.intercept.data.fill_(intercept.item())

    @staticmethod
    def _log_probabilities(samples: Samples) -> Tensor:
        with torch.no_grad():
            return samples.model.utterance_model.score(samples.utterances)[samples.owners]


@Baseline.register("mlp")
class MlpBaseline(Baseline):
    """A perceptron with one hidden layer, on the last state of the parser's encoder."""

    def __init__(self, hidden_size: int = 128) -> None:
        super().__init__()
        self.hidden = nn.LazyLinear(hidden_size)
        self.output = nn.Linear(hidden_size, 1)

    def forward(self, samples: Samples) -> Tensor:
        with torch.no_grad():
            summaries = samples.model.parser.summaries(samples.utterances)
        return self.output(self.hidden(summaries).tanh()).squeeze(1)[samples.owners]

    def fit(self, batches: Sequence[Samples], signals: Tensor) -> None:
        self(batches[0])  # gives the first layer its size
        nn.init.zeros_(self.output.weight)
        nn.init.constant_(self.output.bias, signals.mean().item())
