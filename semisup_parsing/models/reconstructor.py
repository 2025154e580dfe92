"""The reconstructor p(x|z): appendix B.2 of the StructVAE paper."""

from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.grammar import Cardinality, Field, Grammar, GrammarTables, Primitive
from semisup_parsing.grammar.tables import REDUCE
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.models.copying import CopyVocabulary
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.scorer import score_derivations

# With this grammar, the parser's decoder is a plain sequence decoder that stops on Reduce.
_UTTERANCES = Grammar(
    root=Field("words", "word", Cardinality.ONE_OR_MORE),
    composites={},
    primitives={"word": Primitive("", accepts=lambda word: True)},
)


@Model.register("reconstructor")
class Reconstructor(LikelihoodModel):
    """Writes an utterance from the tokens of a program, with attention and copying."""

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
        tables = GrammarTables(_UTTERANCES)
        self._program_tokens = lexicon.ids_in(vocab, lexicon.PROGRAM_TOKENS)
        self._words = CopyVocabulary(lexicon.tokens_in(vocab, lexicon.WORDS), tables)
        self.decoder = Decoder(
            Encoder(len(self._program_tokens) + 1, embedding_size, hidden_size, dropout),
            tables,
            [self._words.types(word) for word in self._words.tokens],
            embedding_size=embedding_size,
            hidden_size=hidden_size,
            field_size=0,
            parent_feeding=False,
            dropout=dropout,
            precision=Precision(precision),
        )

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.pair for example in examples])

    def score(self, pairs: Sequence[tuple[Utterance, Program]]) -> Tensor:
        """log p(x|z) of each pair."""
        sources, beams = [], []
        for utterance, program in pairs:
            ids = [self._program_tokens.get(token.text, 0) for token in program.tokens]
            literals = [token.literal.lower() for token in program.tokens]
            sources.append(self._words.source(ids, program.tokens, literals))
            beams.append([[*self._words.actions(utterance.words, literals), REDUCE]])
        return score_derivations(self.decoder, sources, beams)
