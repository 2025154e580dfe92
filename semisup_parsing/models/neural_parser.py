"""A parser on the grammar-constrained decoder: appendix B.3 of the StructVAE paper."""

import dataclasses
import math
import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat, takewhile
from typing import Any, Optional

import numpy
import torch
from allennlp.data import Vocabulary
from more_itertools import chunked
from numpy.typing import NDArray
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.batching import draw
from semisup_parsing.data.examples import Example, labels_in
from semisup_parsing.data.start import Start
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import Grammar, GrammarTables, Tree, actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Language, Pair, Program, Utterance
from semisup_parsing.languages.tokens import join_value
from semisup_parsing.memory import collector_paused
from semisup_parsing.models.base import without_dropout
from semisup_parsing.models.confidence.experience import MOST_LABELS, Experience
from semisup_parsing.models.copying import CopyVocabulary
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.models.parser import Parser
from semisup_parsing.models.prediction import Candidate, shared_out
from semisup_parsing.models.pretrained import PretrainedEncoder, description_of
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder
from semisup_parsing.nn.forest import Derivation
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.reading import Reading
from semisup_parsing.nn.scorer import score_derivations
from semisup_parsing.nn.search import BeamSearch
from semisup_parsing.nn.source import Source, SourceBatch
from semisup_parsing.nn.trail import Found
from semisup_parsing.values.alignment import aligned
from semisup_parsing.values.grounding import Grounding
from semisup_parsing.values.offer import Offer

MAX_BEAM_SIZE = 1_000
_ENCODED_AT_ONCE = 64
_PRESENCE_WEIGHT = 0.5
"""A step cannot see what a program will leave out, so a beam is reordered by its symbols."""
_REPEAT_PENALTY = 6.0
"""For copying a value more often than it is said, where no label does."""


class NeuralParser(Parser):
    """
    A subclass says which trees stand for programs. `max_steps` is the most actions that a
    predicted program may take: by default, twice the longest labelled one. Unless a call names a
    beam size, a hypothesis that falls `beam_margin` behind the best is given up. In training,
    `value_dropout` of the values that could be copied are made to look unseen.
    `pretrained_encoder` is the name of a model of the Hugging Face hub, or a folder. The highest
    `dropped_share` of its layers are left out, and the lowest `frozen_share` of the rest do not
    learn.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        language: Language,
        beam_size: int = 5,
        beam_margin: Optional[float] = None,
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
        dropped_share: float = 0.0,
        frozen_share: float = 0.0,
        precision: str = "auto",
        **kwargs: Any,
    ) -> None:
        for name, share in {"dropped_share": dropped_share, "frozen_share": frozen_share}.items():
            if not 0 <= share <= 1:
                raise InputError(f"`{name}` is {share}; it must be from 0 to 1")
        stored = Manifest.stored_in(vocab)
        manifest = stored or self.fit(vocab, language, labels_in(vocab, language))
        if pretrained_encoder and (is_new := not manifest.encoder):
            description = description_of(pretrained_encoder, dropped_share)
            manifest = dataclasses.replace(manifest, encoder=description)
        manifest.store_in(vocab)
        super().__init__(vocab, language.fitted(manifest.facts), **kwargs)
        self.manifest, self.beam_size = manifest, _checked(beam_size)
        self._margin = math.inf if beam_margin is None else max(beam_margin, 0.0)
        self._value_dropout, self._label_smoothing = value_dropout, label_smoothing

        self._tables = GrammarTables(self._grammar())
        self._keywords = set(manifest.keywords if manifest.routes else ())
        self._words = lexicon.ids_in(vocab, lexicon.WORDS)
        self._tokens = CopyVocabulary(manifest.tokens, self._tables, manifest.keywords)
        pretrained, products = None, Precision(precision)
        if pretrained_encoder:
            pretrained = PretrainedEncoder(
                pretrained_encoder, manifest.encoder, is_new, frozen_share, products.allows_int8
            )
        sizes = len(self._words) + 1, embedding_size, hidden_size
        decoder = Decoder(
            Encoder(*sizes, embedding_dropout, word_dropout, pretrained),
            self._tables,
            [self._tokens.bits(each) for each in manifest.token_types]
            or [self._tokens.types(token) for token in manifest.tokens],
            embedding_size=embedding_size,
            hidden_size=hidden_size,
            field_size=field_size,
            parent_feeding=parent_feeding,
            dropout=dropout,
            precision=products,
            coverage=coverage,
            roles=len(manifest.roles),
            names=pretrained.pieces_of(self._names()) if pretrained and manifest.routes else None,
        )
        self.search = BeamSearch(decoder, max_steps or 2 * max(manifest.longest, 25))

    def fit(
        self,
        vocab: Vocabulary,
        language: Language,
        pairs: Sequence[Pair],
        earlier: Manifest | None = None,
    ) -> Manifest:
        """The manifest of a parser of these labels, which keeps the symbols of `earlier`."""
        raise NotImplementedError

    def _grammar(self) -> Grammar:
        raise NotImplementedError

    def _offer(self, utterance: Utterance) -> Offer:
        raise NotImplementedError

    def _tree_of(self, program: Program) -> Tree:
        raise NotImplementedError

    def _text_of(self, tree: Tree) -> str:
        raise NotImplementedError

    def _source(self, offer: Offer) -> Source:
        words = [self._words.get(word, 0) for word in offer.utterance.words]
        tokens = self.language.link(offer.utterance.tokens)
        return self._tokens.source(words, tokens, offer.literals)

    def _lesson(self, utterance: Utterance, program: Program) -> tuple[Source, Derivation]:
        """What the decoder reads of a labelled pair, and what it is to write."""
        offer = self._offer(utterance)
        return self._source(offer), self._derivation(offer, self._tree_of(program))

    def _derivation(self, offer: Offer, tree: Tree) -> Derivation:
        actions = tree_to_actions(self._tables.grammar, tree, offer.split)
        return self._tokens.numbers(actions, offer.literals)

    def _grounding(self, offer: Offer, tree: Tree) -> Grounding:
        tree = aligned(self._tables.grammar, tree, offer, self._keywords)
        return Grounding.of(offer, tree, self.language.symbol_types)

    def grounding(self, utterance: Utterance, program: Program) -> Grounding:
        """Of a pair that is `derivable`."""
        return self._grounding(self._offer(utterance), self._tree_of(program))

    @torch.no_grad()
    def gists(self, utterances: Sequence[Utterance]) -> NDArray[numpy.float32]:
        """Unit vectors, which are alike for like meanings. Shape: (utterances, size)."""
        decoder, gists = self.search.decoder, []
        with without_dropout(self.search):
            for part in chunked(utterances, _ENCODED_AT_ONCE):
                sources = [self._source(self._offer(each)) for each in part]
                gists.append(decoder.encode(SourceBatch.of(sources, decoder.device)).gist.cpu())
        return torch.cat(gists).numpy()

    def experience_of(self, labels: Sequence[Example]) -> Experience:
        labels = self.derivable(draw(labels, min(len(labels), MOST_LABELS), random.Random(0)))
        grounded = [(each.required_utterance, self.grounding(*each.pair)) for each in labels]
        return Experience.of(grounded, self.gists([utterance for utterance, _ in grounded]))

    def _names(self) -> list[str]:
        """Of each action but the unknown token."""
        constructors = map(self.language.name_of, self._tables.constructor_ids)
        unnamed = self._tables.first_token - len(self._tables.constructor_ids)
        return [*[""] * unnamed, *constructors, *self.manifest.tokens]

    def symbols(self) -> dict[str, list[str]]:
        """For each weight that has a row for each symbol, their names."""
        own = self.search.decoder.symbols(self.manifest.tokens, self.manifest.roles)
        own["encoder.words.weight"] = [None, *self._words]
        return {f"search.decoder.{weight}": list(map(repr, names)) for weight, names in own.items()}

    def as_start(self) -> Start:
        learnt = " ".join(lexicon.tokens_in(self.vocab, lexicon.LEARNT)).split()
        return Start(self.manifest.to_json(), dict(self.state_dict()), self.symbols(), learnt)

    def take_over(self, earlier: Start) -> None:
        """Takes the weights of a parser of other symbols. Those of the new ones stay."""
        weights, names = dict(earlier.weights), self.symbols()
        for weight, own in self.state_dict().items():
            if weight in names:
                rows = {name: row for row, name in enumerate(earlier.symbols[weight])}
                kept = [row for row, name in enumerate(names[weight]) if name in rows]
                own[kept] = weights[weight][[rows[names[weight][row]] for row in kept]].to(own)
                weights[weight] = own
        self.load_state_dict(weights)

    def derive(self, utterance: Utterance, program: Program) -> Derivation:
        """A token that can be neither generated nor copied is the unknown one."""
        return self._lesson(utterance, program)[1]

    def derivable(self, examples: Sequence[Example]) -> list[Example]:
        derivable = []
        for example in examples:
            with suppress(InputError):
                tree_to_actions(self._tables.grammar, self._tree_of(example.required_program))
                derivable.append(example)
        return derivable

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        """In training they are smoothed, and lose what the tagger does."""
        pairs = [self._lesson(*example.pair) for example in examples]
        if self.training and self._value_dropout:
            pairs = [self._tokens.with_unseen_values(*pair, self._value_dropout) for pair in pairs]
        sources, beams = [source for source, _ in pairs], [[derivation] for _, derivation in pairs]
        smoothing, tagging = self._label_smoothing * self.training, float(self.training)
        return score_derivations(self.search.decoder, sources, beams, smoothing, tagging)

    def score(
        self, utterances: Sequence[Utterance], beams: Sequence[Sequence[Derivation]]
    ) -> Tensor:
        sources = [self._source(self._offer(each)) for each in utterances]
        return score_derivations(self.search.decoder, sources, beams)

    def summaries(self, utterances: Sequence[Utterance]) -> Tensor:
        """The encoder's last states. Shape: (utterances, hidden_size)."""
        decoder = self.search.decoder
        sources = [self._source(self._offer(each)) for each in utterances]
        batch = SourceBatch.of(sources, decoder.device)
        return decoder.encoder(batch, decoder.product_dtype).summary.float()

    def parse(
        self, utterances: Sequence[Utterance | None], beam_size: int | None = None
    ) -> list[list[Candidate]]:
        margin = self._margin if beam_size is None else math.inf
        beam_size = self.beam_size if beam_size is None else _checked(beam_size)
        return self._beams(utterances, beam_size, margin)

    def likely(
        self, utterances: Sequence[Utterance], beam_size: int, least_score: float
    ) -> list[list[Candidate]]:
        # No score is above 0, so this margin gives up none that is wanted.
        return self._beams(utterances, _checked(beam_size), -least_score, least_score)

    def _beams(
        self,
        utterances: Sequence[Utterance | None],
        beam_size: int,
        margin: float,
        least_score: float = -math.inf,
    ) -> list[list[Candidate]]:
        with collector_paused(), without_dropout(self.search):
            offers = [self._offer(utterance) for utterance in utterances if utterance]
            results = self.search(list(map(self._source, offers)), beam_size, margin)
            wanted = (takewhile(lambda each: each.score >= least_score, own) for own in results)
            beams = iter(list(map(self._distinct_programs, offers, wanted, repeat(beam_size))))
        return [next(beams) if utterance else [] for utterance in utterances]

    def _distinct_programs(
        self, offer: Offer, found: Iterable[Found], count: int
    ) -> list[Candidate]:
        grammar, join = self._tables.grammar, partial(join_value, utterance=offer.utterance.text)
        by_text: dict[str, Candidate] = {}
        evidence = []
        for score, derivation, reading in found:
            try:
                tree = actions_to_tree(
                    grammar, self._tokens.actions(derivation, offer.literals), join
                )
                text = self._text_of(tree)
            except ProgramError, RecursionError:
                continue
            if text not in by_text:
                program, ground = (
                    Program(text, self.language),
                    partial(self._grounding, offer, tree),
                )
                by_text[text] = Candidate(program, score, derivation, reading, ground)
                evidence.append(score - self._penalty(offer, derivation, reading))
                if len(by_text) == count:
                    break
        beam = list(by_text.values())
        return shared_out(beam, evidence) if self.manifest.routes else beam

    def _penalty(self, offer: Offer, derivation: Derivation, reading: Reading) -> float:
        """For what only a whole program shows."""
        penalty = _PRESENCE_WEIGHT * reading.regret(derivation)
        if not self.manifest.repeats:
            copied = self._tokens.copied(derivation, offer.literals)
            penalty += _REPEAT_PENALTY * offer.repeats(copied)
        return penalty


def _checked(beam_size: int) -> int:
    if not 1 <= beam_size <= MAX_BEAM_SIZE:
        raise InputError(f"the beam size is {beam_size}; it must be from 1 to {MAX_BEAM_SIZE:,}")
    return beam_size
