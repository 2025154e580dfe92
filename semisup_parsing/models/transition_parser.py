"""The parser q(z|x): appendix B.3 of the StructVAE paper."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any, Optional

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import (
    Action,
    ApplyConstr,
    GenToken,
    Grammar,
    GrammarTables,
    Reduce,
    Tree,
    actions_to_tree,
    parse_asdl,
    tree_to_actions,
)
from semisup_parsing.grammar.tables import REDUCE
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.tokens import join_value, split_value
from semisup_parsing.memory import collector_paused
from semisup_parsing.models.archive_format import record_format
from semisup_parsing.models.base import LikelihoodModel, without_dropout
from semisup_parsing.models.copying import CopyVocabulary
from semisup_parsing.models.metrics import ParsingMetrics
from semisup_parsing.models.prediction import Candidate, Prediction
from semisup_parsing.models.pretrained import PretrainedEncoder
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder, Source, SourceBatch
from semisup_parsing.nn.forest import Derivation
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.scorer import score_derivations
from semisup_parsing.nn.search import BeamSearch
from semisup_parsing.nn.trail import Found

MAX_BEAM_SIZE = 1_000


@Model.register("transition_parser")
class TransitionParser(LikelihoodModel):
    """
    Builds a program's tree action by action, under the grammar of `language`. `max_steps` is the
    most actions that a predicted program may take: by default, twice the longest labelled one.
    In training, `value_dropout` of the values that could be copied are made to look unseen.
    `pretrained_encoder` is the name of a model of the Hugging Face hub, or a folder.
    """

    default_predictor = "semantic_parser"

    def __init__(
        self,
        vocab: Vocabulary,
        language: Language,
        beam_size: int = 5,
        max_steps: Optional[int] = None,
        embedding_size: int = 128,
        hidden_size: int = 256,
        field_size: int = 64,
        parent_feeding: bool = True,
        coverage: bool = False,
        dropout: float = 0.3,
        embedding_dropout: float = 0.0,
        word_dropout: float = 0.0,
        value_dropout: float = 0.0,
        label_smoothing: float = 0.0,
        pretrained_encoder: Optional[str] = None,
        precision: str = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.language = language
        self.beam_size = _checked(beam_size)
        self._value_dropout, self._label_smoothing = value_dropout, label_smoothing
        self._metrics = ParsingMetrics(language)

        record_format(vocab)
        language.adapt(lexicon.tokens_in(vocab, lexicon.OBSERVATIONS))
        grammar, tokens = self._grammar_and_tokens()
        self._tables = GrammarTables(grammar)
        self._words = lexicon.ids_in(vocab, lexicon.WORDS)
        self._tokens = CopyVocabulary(
            tokens, self._tables, lexicon.tokens_in(vocab, lexicon.UNCOPIED)
        )

        self._actions: dict[int, Action] = {REDUCE: Reduce()}
        for name, action in self._tables.constructor_ids.items():
            self._actions[action] = ApplyConstr(name)
        for action, token in enumerate(self._tokens.tokens, start=self._tables.first_token):
            self._actions[action] = GenToken(token)

        decoder = Decoder(
            Encoder(
                len(self._words) + 1,
                embedding_size,
                hidden_size,
                embedding_dropout,
                word_dropout,
                pretrained_encoder and PretrainedEncoder(vocab, pretrained_encoder),
            ),
            self._tables,
            [self._tokens.types(token) for token in self._tokens.tokens],
            embedding_size=embedding_size,
            hidden_size=hidden_size,
            field_size=field_size,
            parent_feeding=parent_feeding,
            dropout=dropout,
            precision=Precision(precision),
            coverage=coverage,
        )
        longest = max([25, *map(int, lexicon.tokens_in(vocab, lexicon.LENGTHS))])
        self.search = BeamSearch(decoder, max_steps or 2 * longest)

    def _grammar_and_tokens(self) -> tuple[Grammar, list[str]]:
        """The grammar to follow, and the tokens that can be generated."""
        vocab, language = self.vocab, self.language
        # The vocabulary is saved in the archive, so the grammar that the weights belong to is too.
        if not lexicon.tokens_in(vocab, lexicon.GRAMMAR):
            lexicon.add(vocab, lexicon.GRAMMAR, [language.asdl])
            lexicon.add(
                vocab, lexicon.PRIMITIVES, (p.example for p in language.primitives.values())
            )
            lexicon.add(vocab, lexicon.PRIMITIVES, language.known_tokens)
        asdl = "\n".join(lexicon.tokens_in(vocab, lexicon.GRAMMAR))
        return parse_asdl(asdl, language.primitives), lexicon.tokens_in(vocab, lexicon.PRIMITIVES)

    def _tree_of(self, program: Program) -> Tree:
        return self.language.specialised(program.tree)

    def _text_of(self, tree: Tree) -> str:
        return self.language.unparse(tree)

    def _literals(self, utterance: Utterance) -> list[str]:
        """What copying each of its tokens gives."""
        return [token.literal for token in self.language.link(utterance.tokens)]

    def forward(
        self, examples: Sequence[Example], parse: Callable[..., list[list[Candidate]]] | None = None
    ) -> dict[str, Any]:
        """Outside training, it also judges the beams of `parse`, which by default is its own."""
        output = super().forward(examples if self.training else self.derivable(examples))
        if not self.training:
            beams = (parse or self.parse)([example.utterance for example in examples])
            for example, beam in zip(examples, beams, strict=True):
                self._metrics(example, [candidate.program for candidate in beam])
            output["predictions"] = list(map(Prediction.of, examples, beams, strict=False))
        return output

    def derivable(self, examples: Sequence[Example]) -> list[Example]:
        """An induced grammar may lack a rule of a gold program, which then has no likelihood."""
        derivable = []
        for example in examples:
            with suppress(InputError):
                tree_to_actions(self._tables.grammar, self._tree_of(example.required_program))
                derivable.append(example)
        return derivable

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get(reset)

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        pairs = [(self._source(e.required_utterance), self.derive(*e.pair)) for e in examples]
        if self.training and self._value_dropout:
            pairs = [self._tokens.with_unseen_values(*pair, self._value_dropout) for pair in pairs]
        sources, beams = [source for source, _ in pairs], [[derivation] for _, derivation in pairs]
        return score_derivations(
            self.search.decoder, sources, beams, self._label_smoothing * self.training
        )

    def score(
        self, utterances: Sequence[Utterance], beams: Sequence[Sequence[Derivation]]
    ) -> Tensor:
        """log q(z|x) of each utterance's derivations, flattened."""
        return score_derivations(self.search.decoder, list(map(self._source, utterances)), beams)

    def summaries(self, utterances: Sequence[Utterance]) -> Tensor:
        """The encoder's last states. Shape: (utterances, hidden_size)."""
        decoder = self.search.decoder
        batch = SourceBatch.of(list(map(self._source, utterances)), decoder.device)
        return decoder.encoder(batch, decoder.product_dtype)[1].float()

    def derive(self, utterance: Utterance, program: Program) -> Derivation:
        """The actions of `program`. A token that can be neither generated nor copied is unknown."""
        literals = self._literals(utterance)
        actions = tree_to_actions(
            self._tables.grammar, self._tree_of(program), lambda v: split_value(v, literals)
        )
        tokens = (action.token for action in actions if isinstance(action, GenToken))
        token_ids = iter(self._tokens.actions(tokens, literals))
        constructor_ids = self._tables.constructor_ids
        return [
            constructor_ids[action.constructor]
            if isinstance(action, ApplyConstr)
            else (next(token_ids) if isinstance(action, GenToken) else REDUCE)
            for action in actions
        ]

    def parse(
        self, utterances: Sequence[Utterance | None], beam_size: int | None = None
    ) -> list[list[Candidate]]:
        """The best distinct programs of each utterance, found without dropout. `None` has none."""
        beam_size = self.beam_size if beam_size is None else _checked(beam_size)
        present = [utterance for utterance in utterances if utterance]
        with collector_paused(), without_dropout(self.search):
            results = self.search(list(map(self._source, present)), beam_size)
            beams = iter(list(map(self._distinct_programs, present, results, repeat(beam_size))))
        return [next(beams) if utterance else [] for utterance in utterances]

    def _source(self, utterance: Utterance) -> Source:
        words = [self._words.get(word, 0) for word in utterance.words]
        return self._tokens.source(
            words, self.language.link(utterance.tokens), self._literals(utterance)
        )

    def _distinct_programs(
        self, utterance: Utterance, found: Iterable[Found], count: int
    ) -> list[Candidate]:
        known, grammar = self._actions.get, self._tables.grammar
        literals, join = self._literals(utterance), partial(join_value, utterance=utterance.text)
        by_text: dict[str, Candidate] = {}
        for score, derivation in found:
            actions = [known(a) or GenToken(self._tokens.token_of(a, literals)) for a in derivation]
            try:
                text = self._text_of(actions_to_tree(grammar, actions, join))
            except ProgramError, RecursionError:
                continue
            if text not in by_text:
                by_text[text] = Candidate(Program(text, self.language), score, derivation)
                if len(by_text) == count:
                    break
        return list(by_text.values())


def _checked(beam_size: int) -> int:
    if not 1 <= beam_size <= MAX_BEAM_SIZE:
        raise InputError(f"the beam size is {beam_size}; it must be from 1 to {MAX_BEAM_SIZE:,}")
    return beam_size
