"""From labelled pairs to the manifest of a transition parser."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from semisup_parsing.grammar import Grammar, tree_to_actions
from semisup_parsing.languages.language import Language, Pair, Utterance
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.values.alignment import aligned, pieces_of
from semisup_parsing.values.leaves import leaves_of, with_leaves
from semisup_parsing.values.offer import Offer, token_stretches
from semisup_parsing.values.recombination import Label
from semisup_parsing.values.routes import Routes

_MOST_CONSTANTS = 2_000
_MOST_ROLES = 200


def offer_of(utterance: Utterance, language: Language, routes: Routes | None) -> Offer:
    if routes:
        return routes.offer(utterance, language)
    return Offer(utterance, list(token_stretches(utterance, language)))


class Fitting:
    """The manifest keeps the symbols of `earlier`."""

    def __init__(
        self, language: Language, pairs: Sequence[Pair], spans: bool, earlier: Manifest | None
    ) -> None:
        facts = earlier.facts if earlier else None
        self._language = language = language.fit(pairs, facts, link=spans)
        self._routes, self._earlier = Routes.fit(language, pairs) if spans else None, earlier
        self._grammar = self._routes.grammar(language.grammar) if self._routes else language.grammar
        self._labels = [
            Label(offer_of(utterance, language, self._routes), language.specialised(program.tree))
            for utterance, program in pairs
        ]
        lengths = (len(tree_to_actions(self._grammar, z, x.split)) for x, z in self._labels)
        self._longest = max([0, *lengths, *(len(program.tokens) for _, program in pairs)])

        self._said, self._unsaid = Counter[str](), Counter[str]()
        self._unsaid_types = defaultdict[str, set[str]](set)
        for offer, tree in self._labels:
            for leaf in leaves_of(with_leaves(self._grammar, tree)):
                for piece in map(str, pieces_of(leaf, self._grammar, offer)):
                    if piece in offer.by_value:
                        self._said[piece] += 1
                    else:
                        self._unsaid[piece] += 1
                        self._unsaid_types[piece].add(leaf.type)
        self._constants = [token for token, _ in self._unsaid.most_common(_MOST_CONSTANTS)]

    def by_words(self, vocabulary: Iterable[str]) -> Manifest:
        """The parser can generate the tokens of `vocabulary`, wherever they are valid."""
        language, earlier = self._language, self._earlier
        known = [*earlier.tokens, *self._constants] if earlier else vocabulary
        examples = (primitive.example for primitive in language.primitives.values())
        return self._manifest([*known, *examples, *language.known_tokens], list(self._unsaid))

    def by_spans(self) -> Manifest:
        """The parser can generate only what a label has written unsaid, and only as that type."""
        grammar, types = self._grammar, {each: self._unsaid_types[each] for each in self._constants}
        for name in _types_of_tokens(self._language.grammar):
            accepts = grammar.primitives[name].accepts
            for token in filter(accepts, self._language.known_tokens):
                types.setdefault(token, set()).add(name)
            if not any(name in own for own in types.values()):  # so that a beam is never empty
                types.setdefault(grammar.primitives[name].example, set()).add(name)

        keywords = [each for each in self._constants if self._unsaid[each] > self._said[each]]
        unaligned = set(keywords)
        trees = (aligned(grammar, tree, offer, unaligned) for offer, tree in self._labels)
        seen = Counter(leaf.role for tree in trees for leaf in leaves_of(tree) if leaf.stretches)
        roles = [role for role, _ in seen.most_common(_MOST_ROLES)] or [""]
        manifest = self._manifest(types, keywords, roles, [sorted(each) for each in types.values()])
        return replace(manifest, repeats=any(self._repeats(each, types) for each in self._labels))

    def _repeats(self, label: Label, constants: Container[str]) -> int:
        offer, leaves = label.offer, leaves_of(with_leaves(self._grammar, label.tree))
        pieces = (piece for leaf in leaves for piece in pieces_of(leaf, self._grammar, offer))
        return offer.repeats(x for x in pieces if x in offer.by_value and x not in constants)

    def _manifest(
        self,
        tokens: Iterable[str],
        keywords: list[str],
        roles: Sequence[str] = (),
        token_types: Sequence[list[str]] = (),
    ) -> Manifest:
        assert self._language.facts
        return Manifest(
            self._language.facts,
            self._language.asdl,
            list(dict.fromkeys(tokens)),
            keywords,
            self._longest,
            self._earlier.encoder if self._earlier else [],
            self._routes,
            list(roles),
            list(token_types),
        )


def _types_of_tokens(grammar: Grammar) -> list[str]:
    """The primitive types other than text, which any word can fill."""
    return [name for name in grammar.primitives if name not in grammar.multi_token_types]
