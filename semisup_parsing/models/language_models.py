"""The prior p(z) of appendix B.1 of the StructVAE paper, and the same network over utterances."""

from collections.abc import Iterable, Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.nn.language_model import LstmLanguageModel
from semisup_parsing.nn.products import Precision


class _TokenModel(LikelihoodModel):
    namespace: str

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_size: int = 128,
        hidden_size: int = 256,
        dropout: float = 0.3,
        precision: str = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self._ids = lexicon.ids_in(vocab, self.namespace)
        self.network = LstmLanguageModel(
            len(self._ids) + 1, embedding_size, hidden_size, dropout, Precision(precision)
        )

    def _score(self, sequences: Iterable[Iterable[str]]) -> Tensor:
        return self.network([[self._ids.get(token, 0) for token in tokens] for tokens in sequences])


@Model.register("lstm_prior")
class LstmPrior(_TokenModel):
    namespace = lexicon.PROGRAM_TOKENS

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.required_program for example in examples])

    def score(self, programs: Sequence[Program]) -> Tensor:
        return self._score((token.text for token in program.tokens) for program in programs)


@Model.register("lstm_utterance_model")
class LstmUtteranceModel(_TokenModel):
    namespace = lexicon.WORDS

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.required_utterance for example in examples])

    def score(self, utterances: Sequence[Utterance]) -> Tensor:
        return self._score(utterance.words for utterance in utterances)
