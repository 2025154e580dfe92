"""Makes new labelled pairs from the parts of others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import NamedTuple

from semisup_parsing.errors import InputError
from semisup_parsing.grammar import Child, Tree
from semisup_parsing.languages.language import Language, Pair, Program
from semisup_parsing.linkers.linker import Mention, Replacement
from semisup_parsing.values.leaves import Leaf, leaves_of, rewritten, stretches_of
from semisup_parsing.values.offer import Offer, Stretch

_SUBTREE_SHARE = 0.4
"""Of the new pairs, where a pair has subtrees to swap or join. The others swap values."""
_VALUE_CHANCE = 0.6

type Range = tuple[int, int]
"""Of characters."""


class Label(NamedTuple):
    offer: Offer
    tree: Tree
    """Aligned, and in spoken order."""


class _Phrase(NamedTuple):
    """A subtree whose words are a stretch of its utterance."""

    tree: Tree
    field: str
    """The one that it fills."""
    text: str
    characters: Range


class _Edit(NamedTuple):
    texts: dict[Range, str]
    tree: Tree


class Recombiner:
    def __init__(self, language: Language, labels: Sequence[Label]) -> None:
        self._language, self._labels = language, labels
        self._values = defaultdict[tuple[str, ...], list[Replacement]](list)
        """By the innermost fields above them. Those further out may depend on which value it is."""
        self._phrases = defaultdict[tuple[str, str], list[_Phrase]](list)
        """By field and constructor, as are the next two."""
        self._sequels = defaultdict[tuple[str, str], list[tuple[str, str]]](list)
        """The words that come after an item of a list, and the constructor that they lead to."""
        self._repeatable = set[tuple[str, str]]()
        self._own_phrases = [{id(each.tree): each for each in _phrases(label)} for label in labels]
        for label, phrases in zip(labels, self._own_phrases, strict=True):
            self._learn(label, phrases)

    def _learn(self, label: Label, phrases: dict[int, _Phrase]) -> None:
        text = label.offer.utterance.text
        for leaf in _plainly_copied(label.tree):
            start, end = label.offer.characters(leaf.stretches[0])
            self._values[leaf.fields[-3:]].append(Replacement(text[start:end], str(leaf)))
        for phrase in phrases.values():
            self._phrases[phrase.field, phrase.tree.constructor].append(phrase)
        for items in _lists(label.tree):
            own = [phrases.get(id(item)) for item in items]
            for left, right in pairwise(own):
                if left and right and left.characters[1] <= right.characters[0]:
                    key, gap = _key(left), text[left.characters[1] : right.characters[0]]
                    self._sequels[key].append((gap, right.tree.constructor))
            keys = [_key(each) for each in own if each]
            self._repeatable.update(key for key in keys if keys.count(key) > 1)

    def __call__(self, number: int, rng: Random) -> Pair | None:
        """A variant of the label of that number, unless the one that is drawn is not valid."""
        label, phrases = self._labels[number], self._own_phrases[number]
        edit = None
        if rng.random() < _SUBTREE_SHARE:
            edit = rng.choice([self._swapped_subtree, self._joined])(label, phrases, rng)
        texts, tree = edit or self._swapped_values(label, rng)
        text = label.offer.utterance.text
        for (start, end), phrase in sorted(texts.items(), reverse=True):
            text = text[:start] + phrase + text[end:]
        with suppress(InputError):
            plain = rewritten(tree, lambda child: str(child) if isinstance(child, Leaf) else child)
            program = Program(self._language.unparse(plain), self._language)
            if texts and program.tree and self._language.runs(program):
                return self._language.utterance(text), program
        return None

    def _swapped_subtree(
        self, label: Label, phrases: dict[int, _Phrase], rng: Random
    ) -> _Edit | None:
        if not (larger := [each for each in phrases.values() if len(leaves_of(each.tree)) > 1]):
            return None
        old = rng.choice(larger)
        new = rng.choice(self._phrases[_key(old)])
        tree = _replaced(label.tree, old.tree, new.tree)
        return _Edit({old.characters: new.text}, tree)

    def _joined(self, label: Label, phrases: dict[int, _Phrase], rng: Random) -> _Edit | None:
        """With one more item at the end of a list."""
        lists = [(each, phrases.get(id(each[-1]))) for each in _lists(label.tree)]
        if not (
            open_ended := [(i, last) for i, last in lists if last and _key(last) in self._sequels]
        ):
            return None
        items, last = rng.choice(open_ended)
        gap, constructor = rng.choice(self._sequels[_key(last)])
        is_there = any(isinstance(each, Tree) and each.constructor == constructor for each in items)
        new, end = rng.choice(self._phrases[last.field, constructor]), last.characters[1]
        if new.tree in items or (is_there and _key(new) not in self._repeatable):
            return None
        return _Edit({(end, end): gap + new.text}, _replaced(label.tree, items, [*items, new.tree]))

    def _swapped_values(self, label: Label, rng: Random) -> _Edit:
        offer, texts, values = label.offer, dict[Range, str](), dict[str, str]()

        def replace(old: str, ranges: set[Range], new: Replacement) -> None:
            others = [each for each in texts if each not in ranges or texts[each] != new.phrase]
            clashes = any(a < d and c < b for a, b in ranges for c, d in others)
            if not clashes and values.setdefault(old, new.value) == new.value:
                texts.update(dict.fromkeys(ranges, new.phrase))

        for name, used in _used_mentions(label).items():
            for mention, new in self._language.linkers[name].swap(used, rng).items():
                replace(mention.value, {(mention.start, mention.end)}, new)
        leaves = leaves_of(label.tree)
        for leaf in _plainly_copied(label.tree):
            new = rng.choice(self._values[leaf.fields[-3:]])
            is_new = new.value not in (*offer.by_value, *values.values())
            if is_new and leaf not in values and rng.random() < _VALUE_CHANCE:
                equal = (stretch for each in leaves if each == leaf for stretch in each.stretches)
                replace(leaf, set(map(offer.characters, equal)), new)

        def swapped(child: Child) -> Child:
            if not isinstance(child, Leaf):
                return child
            if child in values:
                return values[child]
            for piece in child.stretches:  # of a spelled value
                child = child.replace(piece.value, values.get(piece.value, piece.value))
            return child

        return _Edit(texts, rewritten(label.tree, swapped))


def _key(phrase: _Phrase) -> tuple[str, str]:
    return phrase.field, phrase.tree.constructor


def _replaced(tree: Tree, old: Child, new: Child) -> Tree:
    done: list[Child] = []  # `new` may hold `old`

    def change(child: Child) -> Child:
        if child is old and not done:
            done.append(child)
            return new
        return child

    return rewritten(tree, change)


def _lists(tree: Tree) -> Iterator[list[Child]]:
    return (c for node in tree.subtrees() for c in node.children if c and isinstance(c, list))


def _plainly_copied(tree: Tree) -> Iterator[Leaf]:
    for leaf in leaves_of(tree):
        if [each.value for each in leaf.stretches] == [leaf] and not leaf.stretches[0].mention:
            yield leaf


def _used_mentions(label: Label) -> dict[str, list[Mention]]:
    """By linker, those that give a value of the program from where one was copied."""
    leaves = leaves_of(label.tree)
    own: list[Stretch] = [each for leaf in leaves for each in leaf.stretches if each.mention]
    places, values = {(each.first, each.last) for each in own}, {each.value for each in own}
    used = defaultdict[str, list[Mention]](list)
    for each in label.offer.stretches:
        if each.mention and each.value in values and (each.first, each.last) in places:
            used[each.route].append(each.mention)
    return used


def _phrases(label: Label) -> Iterator[_Phrase]:
    """The subtrees whose every part is said, in a stretch with no other value in it."""
    utterance, everything = label.offer.utterance, stretches_of(label.tree)
    for node, field in _below(label.tree):
        if not all(map(stretches_of, [*leaves_of(node), *node.subtrees()])):
            continue
        own = stretches_of(node)
        first, last = min(each.first for each in own), max(each.last for each in own)
        if sum(each.first <= last and first <= each.last for each in everything) == len(own):
            start, end = utterance.offsets[first][0], utterance.offsets[last][1]
            yield _Phrase(node, field, utterance.text[start:end], (start, end))


def _below(tree: Tree) -> Iterator[tuple[Tree, str]]:
    """Each subtree but the whole, with the field that it fills."""
    for node in tree.subtrees():
        for place, child in enumerate(node.children):
            for item in child if isinstance(child, list) else [child]:
                if isinstance(item, Tree):
                    yield item, f"{node.constructor}.{place}"
