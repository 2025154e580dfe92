from collections.abc import Iterable, Sequence
from functools import cached_property

import torch
from torch import Tensor

from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser


class Samples:
    """
    Programs for a batch of utterances. They were found without dropout or gradient, and are scored
    with both when a score is first asked for. The shape of each score is (samples,).
    """

    def __init__(
        self,
        model: SemiSupervisedParser,
        utterances: Sequence[Utterance],
        beams: Sequence[Sequence[Candidate]],
    ) -> None:
        self.model = model
        self.utterances = [each for each, beam in zip(utterances, beams, strict=True) if beam]
        self.beams = [beam for beam in beams if beam]
        self.programs = [candidate.program for beam in self.beams for candidate in beam]
        self.owners = [index for index, beam in enumerate(self.beams) for _ in beam]
        """The index of each sample's utterance."""

    @classmethod
    def search(
        cls, model: SemiSupervisedParser, utterances: Sequence[Utterance], beam_size: int
    ) -> Samples:
        return cls(model, utterances, model.parser.parse(utterances, beam_size))

    def only(self, wanted: Iterable[bool]) -> Samples:
        """Some of these, with no scores yet. `wanted` has an answer for each sample."""
        answers = iter(wanted)
        beams = [[candidate for candidate in beam if next(answers)] for beam in self.beams]
        return Samples(self.model, self.utterances, beams)

    def __len__(self) -> int:
        return len(self.programs)

    @cached_property
    def search_scores(self) -> Tensor:
        """log q(z|x), without dropout or gradient"""
        scores = [candidate.score for beam in self.beams for candidate in beam]
        return torch.tensor(scores, device=self.model.parser.search.decoder.device)

    @cached_property
    def parser_scores(self) -> Tensor:
        """log q(z|x)"""
        derivations = [[candidate.derivation for candidate in beam] for beam in self.beams]
        return self.model.parser.score(self.utterances, derivations)

    @cached_property
    def reconstruction_scores(self) -> Tensor:
        """log p(x|z)"""
        utterances = (self.utterances[owner] for owner in self.owners)
        return self.model.reconstructor.score(list(zip(utterances, self.programs, strict=True)))

    @cached_property
    def prior_scores(self) -> Tensor:
        """log p(z)"""
        with torch.no_grad():
            return self.model.prior.score(self.programs)
