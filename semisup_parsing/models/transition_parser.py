"""The parser that builds a program's tree under the grammar of its language."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, islice
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model

from semisup_parsing.data import lexicon
from semisup_parsing.grammar import Grammar, Tree, parse_asdl
from semisup_parsing.languages.executor import ExecutorError
from semisup_parsing.languages.language import Language, Pair, Program, Utterance
from semisup_parsing.models.fitting import Fitting, offer_of
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.models.neural_parser import MAX_BEAM_SIZE, NeuralParser
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.span_sources import SpanSources
from semisup_parsing.nn.forest import Derivation
from semisup_parsing.nn.source import Source
from semisup_parsing.values.alignment import aligned, in_spoken_order
from semisup_parsing.values.offer import Offer
from semisup_parsing.values.recombination import Label, Recombiner

_WIDENING = 10


@Model.register("transition_parser")
class TransitionParser(NeuralParser):
    """
    With `spans`, a value is one decision: a constant of the labels, what a linker has found, or a
    stretch of the utterance. Without, it is generated or copied word by word, as in the papers.
    In training, `mention_dropout` of the mentions and names of constants are hidden.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        language: Language,
        spans: bool = False,
        mention_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self._fits_spans, self._mention_dropout = spans, mention_dropout
        super().__init__(vocab, language, **kwargs)

    def fit(
        self,
        vocab: Vocabulary,
        language: Language,
        pairs: Sequence[Pair],
        earlier: Manifest | None = None,
    ) -> Manifest:
        fitting = Fitting(language, pairs, self._fits_spans, earlier)
        if self._fits_spans:
            return fitting.by_spans()
        return fitting.by_words(lexicon.tokens_in(vocab, lexicon.PRIMITIVES))

    def recombiner(self, pairs: Sequence[Pair]) -> Recombiner:
        return Recombiner(self.language, [self._label(self._offer(x), z) for x, z in pairs])

    def parse(
        self, utterances: Sequence[Utterance | None], beam_size: int | None = None
    ) -> list[list[Candidate]]:
        """With spans and no `beam_size`, a beam in which nothing runs is searched again, wider."""
        beams = super().parse(utterances, beam_size)
        if beam_size is None and self.manifest.routes and self.language.executor:
            failed = [place for place, beam in enumerate(beams) if self._all_fail(beam)]
            wider = min(_WIDENING * self.beam_size, MAX_BEAM_SIZE)
            for place, beam in zip(
                failed, super().parse([utterances[n] for n in failed], wider), strict=True
            ):
                running = filter(lambda each: self.language.runs(each.program), beam)
                with suppress(ExecutorError):
                    beams[place] = list(islice(running, self.beam_size)) or beams[place]
        return beams

    def _all_fail(self, beam: Sequence[Candidate]) -> bool:
        try:
            return not any(self.language.runs(each.program) for each in beam)
        except ExecutorError:
            return False  # the prediction will name it

    def _grammar(self) -> Grammar:
        grammar = parse_asdl(self.manifest.asdl, self.language.primitives)
        return self.manifest.routes.grammar(grammar) if self.manifest.routes else grammar

    def _offer(self, utterance: Utterance) -> Offer:
        return offer_of(utterance, self.language, self.manifest.routes)

    def _tree_of(self, program: Program) -> Tree:
        return self.language.specialised(program.tree)

    def _text_of(self, tree: Tree) -> str:
        return self.language.unparse(tree)

    def _source(self, offer: Offer) -> Source:
        source = super()._source(offer)
        return self._span_sources.with_spans(source, offer) if offer.has_spans else source

    @cached_property
    def _span_sources(self) -> SpanSources:
        assert self.manifest.routes
        return SpanSources(
            self._tables.grammar, self.manifest.routes, self.manifest.roles, self._names()
        )

    def _lesson(self, utterance: Utterance, program: Program) -> tuple[Source, Derivation]:
        if not (self.manifest.routes or self.language.unordered):
            return super()._lesson(utterance, program)
        offer = self._offer(utterance)
        if self.training and self._mention_dropout:
            offer = self._with_fewer_mentions(offer)
        offer, tree = self._label(offer, program)
        source = self._source(offer)
        if self.training and self._mention_dropout:
            is_kept = torch.rand(len(source.namings)) >= self._mention_dropout
            source = source._replace(namings=list(compress(source.namings, is_kept.tolist())))
        if offer.has_spans:
            source = self._span_sources.with_tags(source, tree)
        return source, self._derivation(offer, tree)

    def _with_fewer_mentions(self, offer: Offer) -> Offer:
        """Only of what can also be generated, such as a column, which people also paraphrase."""
        values = [value for value in offer.by_value if value in self._tokens]
        draws = zip(values, torch.rand(len(values)).tolist(), strict=True)
        hidden = {value for value, draw in draws if draw < self._mention_dropout}
        kept = [
            each
            for each in offer.stretches
            if each.is_hint or not each.mention or each.value not in hidden
        ]
        return Offer(offer.utterance, kept, offer.has_spans)

    def _label(self, offer: Offer, program: Program) -> Label:
        tree = aligned(self._tables.grammar, self._tree_of(program), offer, self._keywords)
        return Label(offer, in_spoken_order(tree, self.language.unordered))
