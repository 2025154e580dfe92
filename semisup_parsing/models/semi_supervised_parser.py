from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import constrained_batches
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example, labels_in
from semisup_parsing.data.start import Start
from semisup_parsing.errors import InputError
from semisup_parsing.hardware import fitting_threads
from semisup_parsing.languages.language import Language, Utterance
from semisup_parsing.models.base import without_dropout
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.models.neural_parser import NeuralParser
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.reranker import Reranker

_TOKENS_AT_ONCE = 16_000
"""Of the pairs that the reconstructor scores together, which bounds its memory."""


@Model.register("semi_supervised_parser")
class SemiSupervisedParser(Model):
    """
    A parser, with the models that an objective needs beside it. Without a `reranker`, it predicts
    as its parser alone. `language` and `precision` are handed to each part. `start` is a file of
    `init --from`, whose parser this one goes on from.
    """

    default_predictor = NeuralParser.default_predictor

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
        start: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.start: Start | None = None
        new_labels = []
        if lexicon.tokens_in(vocab, lexicon.LABELS):  # so it is about to be trained
            self.start = Start.load(start) if start else None
            # A run that is recovered goes on with the language that it has fitted.
            if self.serialization_dir and (
                first := Manifest.first_of(Path(self.serialization_dir))
            ):
                first.store_in(vocab)
            elif self.start:
                Manifest.from_json(self.start.manifest).store_in(vocab)
                new_labels = labels_in(vocab, language)

        def build(part: Optional[Lazy[Model]]) -> Any:
            return part and part.construct(vocab=vocab, language=language, precision=precision)

        self._handed = {"language": language, "precision": precision}
        self._new_parser = partial(parser.construct, **self._handed)
        self.parser: NeuralParser = self._new_parser(vocab=vocab)
        if new_labels:
            self.grow(self.parser.fit(vocab, language, new_labels, self.parser.manifest))
        self.reconstructor = build(reconstructor)
        self.prior = build(prior)
        self.utterance_model = build(utterance_model)
        self.reranker = reranker
        if reranker and not (reconstructor and prior):
            raise InputError("`model.reranker` needs `model.reconstructor` and `model.prior`")

    def grow(self, manifest: Manifest) -> None:
        """Replaces the parser by one of `manifest`, which has its weights for the old symbols."""
        if manifest != (earlier := self.parser).manifest:
            manifest.store_in(self.vocab)
            self.parser = self._new_parser(vocab=self.vocab).to(earlier.search.decoder.device)
            self.parser.train(earlier.training).take_over(earlier.as_start())

    def sibling(self, parser: Lazy[Model]) -> NeuralParser:
        """A new parser of the same symbols, with an encoder of its own. It is no part of this."""
        vocab = deepcopy(self.vocab)
        lexicon.remove(vocab, lexicon.CALIBRATION)
        replace(self.parser.manifest, encoder=[]).store_in(vocab)
        return parser.construct(vocab=vocab, **self._handed).to(self.parser.search.decoder.device)

    @fitting_threads()
    def forward(self, examples: Sequence[Example]) -> dict[str, Any]:
        return self.parser(examples, self.parse)

    @fitting_threads()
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

        def size(place: int) -> int:
            return sum(len(part.tokens) for part in pairs[place] if part)

        by_size = sorted(range(len(pairs)), key=size)
        with without_dropout(self.reconstructor), without_dropout(self.prior):
            for batch in constrained_batches(by_size, _TOKENS_AT_ONCE, get_len=size, strict=False):
                places = list(batch)
                features[places, 1] = self.reconstructor.score([pairs[each] for each in places])
                features[places, 2] = self.prior.score([pairs[each][1] for each in places])
        return features.split(list(map(len, beams)))

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.parser.get_metrics(reset)
