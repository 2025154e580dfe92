"""Swaps a labelled query's columns and stored values for others of the same database."""

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random

from semisup_parsing.linkers.catalogue import Catalogue, entries_of
from semisup_parsing.linkers.linker import Mention, Replacement
from semisup_parsing.linkers.schema import Column, Content
from semisup_parsing.linkers.swapping import SWAP_CHANCE, by_value, fresh, outermost

_COLUMN_SWAP_CHANCE = 0.35


class DatabaseSwap:
    """The swaps of one pair."""

    def __init__(self, catalogue: Catalogue, used: Sequence[Mention], rng: Random) -> None:
        self._catalogue, self._rng = catalogue, rng
        self._taken = {mention.value for mention in used}
        self._tables = {mention.kind[1] for mention in used if mention.kind[0] == "table"}
        self._mentions = [
            mention
            for mention in outermost(used)
            if mention.kind[0] == "table" or mention.kind[1:] in catalogue.columns
        ]
        self._named = {self._column(mention) for mention in self._of_sort("column")}
        self._hinted = {self._column(mention) for mention in self._of_sort("holder")}
        self._values = by_value(self._of_sort("value"))
        self._holders = {value: self._likeliest(group) for value, group in self._values.items()}
        self._tables |= {column.table for column in self._holders.values()}

    def replacements(self) -> dict[Mention, Replacement]:
        swaps: dict[Mention, Replacement] = {}
        for token, mentions in by_value(self._of_sort("column", "holder")).items():
            if self._rng.random() < _COLUMN_SWAP_CHANCE:
                swaps |= self._swap_column(token, mentions)
        for value, mentions in self._values.items():
            if mentions[0] not in swaps and self._rng.random() < SWAP_CHANCE:
                swaps |= self._swap_value(value, self._holders[value])

        # A hint shares its value's phrase, whether or not its column changes.
        phrases = {old.start: new.phrase for old, new in swaps.items() if not old.is_hint}
        for hint in self._of_sort("holder"):
            if hint.start in phrases:
                column = swaps[hint].value if hint in swaps else hint.value
                swaps[hint] = Replacement(phrases[hint.start], column)
        return swaps

    def _swap_column(self, token: str, mentions: Sequence[Mention]) -> dict[Mention, Replacement]:
        tokens = self._catalogue.tokens
        values = [value for value, holder in self._holders.items() if tokens[holder.name] == token]
        held = {mention.start for value in values for mention in self._values[value]}
        names = [mention for mention in mentions if not mention.is_hint]
        if any(each.is_hint and each.start not in held for each in mentions) or self._shared(names):
            return {}

        old = self._holders[values[0]] if values else self._likeliest(names)
        choices = [
            column
            for column in self._catalogue.tables[old.table]
            if tokens[column.name] not in self._taken and _can_replace(old, column, bool(values))
            # Nobody asks for a value that every row has.
            if not values or len(self._catalogue.samples[column]) > 1
        ]
        if old.is_key or not choices:
            return {}
        new = self._rng.choice(choices)
        swaps: dict[Mention, Replacement] = {}
        for value in values:
            swapped = self._swap_value(value, new)
            # With no name in the utterance, only the value can tell the new column from the old.
            if not swapped or (not names and self._holds(old, swapped[self._values[value][0]])):
                return {}
            swaps |= swapped
        self._taken.add(tokens[new.name])
        name = self._rng.choice([each for each in self._catalogue.names_of(new) if each.is_exact])
        phrase = self._catalogue.matcher.varied(name, self._rng)
        return swaps | dict.fromkeys(mentions, Replacement(phrase, name.value))

    def _swap_value(self, value: str, column: Column) -> dict[Mention, Replacement]:
        mentions = self._values[value]
        if self._shared(mentions) or not self._catalogue.samples[column]:
            return {}
        replacement = fresh(partial(self._draw, column), self._taken)
        return dict.fromkeys(mentions, replacement) if replacement else {}

    def _draw(self, column: Column) -> Replacement:
        value = self._rng.choice(self._catalogue.samples[column])
        phrase = self._catalogue.matcher.varied(next(entries_of(value, column)), self._rng)
        return Replacement(phrase, value)

    def _holds(self, column: Column, replacement: Replacement) -> bool:
        mentions = self._catalogue.matcher.mentions(replacement.phrase)
        return any(each.kind == ("value", column.table, column.name) for each in mentions)

    def _likeliest(self, mentions: Iterable[Mention]) -> Column:
        """Of the columns that these may be of, the one that most of the query speaks for."""

        def evidence(column: Column) -> tuple[bool, bool, bool, float]:
            is_hinted, is_named = column in self._hinted, column in self._named
            return is_hinted, column.table in self._tables, is_named, self._rng.random()

        return max(map(self._column, mentions), key=evidence)

    def _shared(self, mentions: Sequence[Mention]) -> bool:
        """Whether one of these stretches also stands for something else, such as a table."""
        return any(
            other.start == mention.start and other.value != mention.value and not other.is_hint
            for mention in mentions
            for other in self._mentions
        )

    def _of_sort(self, *sorts: str) -> list[Mention]:
        return [mention for mention in self._mentions if mention.kind[0] in sorts]

    def _column(self, mention: Mention) -> Column:
        _, table, name = mention.kind
        return self._catalogue.columns[table, name]


def _can_replace(old: Column, new: Column, has_values: bool) -> bool:
    """Without stored values, any column will do: even "the average owner" teaches to copy names."""
    if new.is_key or new.content is Content.OTHER:
        return False
    return new.content is old.content or not has_values
