"""The reconstructor p(x|z): appendix B.2 of the StructVAE paper."""

import re
from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.grammar import (
    Cardinality,
    Field,
    GenToken,
    Grammar,
    GrammarTables,
    Primitive,
    Reduce,
)
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.models.copying import CopyVocabulary
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.scorer import score_derivations
from semisup_parsing.nn.search import BeamSearch
from semisup_parsing.nn.source import Source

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
        coverage: bool = False,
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
            coverage=coverage,
        )

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.pair for example in examples])

    def score(self, pairs: Sequence[tuple[Utterance, Program]]) -> Tensor:
        """log p(x|z) of each pair."""
        sources = [self._source(program) for _, program in pairs]
        beams = [
            [self._words.numbers([*map(GenToken, utterance.words), Reduce()], _words_of(program))]
            for utterance, program in pairs
        ]
        return score_derivations(self.decoder, sources, beams)

    def sample(self, programs: Sequence[Program], max_words: int = 100) -> list[str]:
        """An utterance for each program. A word of the program is spelled as it is there."""
        search = BeamSearch(self.decoder, max_words + 1).to(self.decoder.device)
        derivations = search.sample(list(map(self._source, programs)))
        utterances = []
        for program, derivation in zip(programs, derivations, strict=True):
            spelling = {token.word: token.text for token in program.tokens}
            actions = self._words.actions(derivation, _words_of(program))
            words = [each.token for each in actions if isinstance(each, GenToken)]
            text = " ".join(spelling.get(word, word) for word in words)
            utterances.append(re.sub(r" (\.) (?=\w)| ([,.:;?!])(?= |$)", r"\1\2", text))
        return utterances

    def _source(self, program: Program) -> Source:
        ids = [self._program_tokens.get(token.text, 0) for token in program.tokens]
        return self._words.source(ids, program.tokens, _words_of(program))


def _words_of(program: Program) -> list[str]:
    return [token.word for token in program.tokens]
