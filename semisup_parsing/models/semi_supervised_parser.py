from collections.abc import Sequence
from typing import Any, Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language
from semisup_parsing.models.transition_parser import TransitionParser


@Model.register("semi_supervised_parser")
class SemiSupervisedParser(Model):
    """
    A parser, with the models that an objective needs beside it. It predicts and is evaluated as
    its parser alone. `language` and `precision` are handed to each part.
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

    def forward(self, examples: Sequence[Example]) -> dict[str, Any]:
        return self.parser(examples)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.parser.get_metrics(reset)
