from collections.abc import Sequence
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import chunked
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Language, Utterance
from semisup_parsing.models.base import without_dropout
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.reranker import Reranker
from semisup_parsing.models.transition_parser import TransitionParser

_PAIRS_AT_ONCE = 512


@Model.register("semi_supervised_parser")
class SemiSupervisedParser(Model):
    """
    A parser, with the models that an objective needs beside it. Without a `reranker`, it predicts
    as its parser alone. `language` and `precision` are handed to each part.
    """

    default_predictor = TransitionParser.default_predictor

    def __init__(
        self,
        vocab: Vocabulary,
        language: Language,
        parser: Lazy[Model],
        reconstructor: Optional[Lazy[Model]] = None,
        prior: Optional[Lazy[Model]] = None,
        utterance_model: Optional[Lazy[Model]] = None,
        reranker: Optional[Reranker] = None,
        precision: str = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)

        def build(part: Optional[Lazy[Model]]) -> Any:
            return part and part.construct(vocab=vocab, language=language, precision=precision)

        self.parser: TransitionParser = build(parser)
        self.reconstructor = build(reconstructor)
        self.prior = build(prior)
        self.utterance_model = build(utterance_model)
        self.reranker = reranker
        if reranker and not (reconstructor and prior):
            raise InputError("`model.reranker` needs `model.reconstructor` and `model.prior`")

    def forward(self, examples: Sequence[Example]) -> dict[str, Any]:
        return self.parser(examples, self.parse)

    def parse(
        self, utterances: Sequence[Utterance | None], beam_size: int | None = None
    ) -> list[list[Candidate]]:
        beams = self.parser.parse(utterances, beam_size)
        if self.reranker:
            return list(map(self.reranker, beams, self.features(utterances, beams), strict=False))
        return beams

    @torch.no_grad()
    def features(
        self, utterances: Sequence[Utterance | None], beams: Sequence[Sequence[Candidate]]
    ) -> Sequence[Tensor]:
        """For each beam, what `Reranker` weighs, without dropout. Shapes: (candidates, 4)."""
        pairs = [
            (x, each.program) for x, beam in zip(utterances, beams, strict=True) for each in beam
        ]
        features = torch.empty((len(pairs), 4), device=self.parser.search.decoder.device)
        features[:, 0] = torch.tensor([each.score for beam in beams for each in beam])
        features[:, 3] = torch.tensor([len(program.tokens) for _, program in pairs])
        by_length = sorted(range(len(pairs)), key=lambda place: len(pairs[place][1].tokens))
        with without_dropout(self.reconstructor), without_dropout(self.prior):
            for places in chunked(by_length, _PAIRS_AT_ONCE):
                features[places, 1] = self.reconstructor.score([pairs[each] for each in places])
                features[places, 2] = self.prior.score([pairs[each][1] for each in places])
        return features.split(list(map(len, beams)))

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.parser.get_metrics(reset)
