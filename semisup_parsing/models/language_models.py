"""The LSTM prior p(z) of appendix B.1 of the StructVAE paper, and the same over utterances."""

from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.models.prior import Prior
from semisup_parsing.nn.language_model import LstmLanguageModel
from semisup_parsing.nn.products import Precision


@Model.register("lstm_prior")
class LstmPrior(Prior):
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
        opening, closing = (
            {index for index, token in enumerate(self.tokens) if token in set(brackets)}
            for brackets in ("([{", ")]}")
        )
        self.network = LstmLanguageModel(
            len(self.tokens),
            embedding_size,
            hidden_size,
            dropout,
            Precision(precision),
            opening,
            closing,
        )

    def score_ids(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        return self.network(sequences)

    def sample_ids(self, count: int, max_length: int) -> list[list[int]]:
        return self.network.sample(count, max_length)


@Model.register("lstm_utterance_model")
class LstmUtteranceModel(LikelihoodModel):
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
        self._ids = lexicon.ids_in(vocab, lexicon.WORDS)
        self.network = LstmLanguageModel(
            len(self._ids) + 1, embedding_size, hidden_size, dropout, Precision(precision)
        )

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.required_utterance for example in examples])

    def score(self, utterances: Sequence[Utterance]) -> Tensor:
        return self.network(
            [[self._ids.get(word, 0) for word in each.words] for each in utterances]
        )
