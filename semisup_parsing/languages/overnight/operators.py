"""The operators of SEMPRE's `SimpleWorld`, under the names that programs call them by."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from semisup_parsing.languages.overnight.database import Database
from semisup_parsing.languages.overnight.values import (
    TRUE,
    ExecutionError,
    Text,
    Value,
    degree_range,
    is_numeric,
    is_value,
    printed,
    type_of,
)

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COUNT_TESTS = {"=": operator.eq, **_ORDERS}


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ExecutionError(problem)


def _list(result: Any) -> list[Value]:
    _require(isinstance(result, list), "expected a list")
    return result


def _values(result: Any) -> list[Value]:
    """A value acts as a list of one."""
    return [result] if is_value(result) else _list(result)


def _text(result: Any) -> str:
    _require(isinstance(result, Text), "expected a string")
    return result.text


def _best(items: list[Value], scores: Sequence[float], mode: str) -> list[Value] | None:
    if not items:
        return None
    if math.isnan(scores[0]):
        return items[:1]
    best = (max if mode == "max" else min)(score for score in scores if not math.isnan(score))
    return [item for item, score in zip(items, scores, strict=True) if score == best]


class Operators:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.by_name: dict[str, Callable[..., Any]] = {
            "SW.aggregate": self.aggregate,
            "SW.concat": self.concat,
            "SW.countComparative": self.count_comparative,
            "SW.countSuperlative": self.count_superlative,
            "SW.domain": self.domain,
            "SW.ensureNumericEntity": self.ensure_numeric_entity,
            "SW.ensureNumericProperty": self.ensure_numeric_property,
            "SW.filter": self.filter,
            "SW.getProperty": self.get_property,
            "SW.listValue": self.list_value,
            "SW.reverse": self.reverse,
            "SW.singleton": self.singleton,
            "SW.superlative": self.superlative,
            ".size": lambda items: len(_list(items)),
        }

    def singleton(self, value: Any) -> list[Value]:
        _require(is_value(value), "expected a value")
        return [value]

    def reverse(self, name: Any) -> Text:
        text = _text(name)
        return Text(text[1:] if text.startswith("!") else f"!{text}")

    def get_property(self, subjects: Any, name: Any) -> list[Value]:
        found = self._database.look_up(_values(subjects), _text(name))
        objects = list(dict.fromkeys(value for values in found for value in values))
        _require(objects, "the property has no value here")
        return objects

    def domain(self, name: Any) -> list[Value]:
        return self.get_property(self._database.signature(_text(name))[0], Text("!type"))

    def concat(self, first: Any, second: Any) -> list[Value]:
        _require(is_value(first) == is_value(second), "a value cannot be joined to a list")
        first, second = _values(first), _values(second)
        _require(first != second, "the two are equal")
        joined = first + second
        _require(not (first and second) or len(set(map(type_of, joined))) == 1, "the types differ")
        return joined

    def filter(self, items: Any, name: Any, *test: Any) -> list[Value]:
        comparator, targets = test or (Text("="), TRUE)
        name, comparator, targets = _text(name), _text(comparator), _values(targets)
        self._database.check_objects(targets, name)
        names = [item for item in _list(items) if isinstance(item, str)]
        pairs = zip(names, self._database.look_up(names, name), strict=True)
        if comparator in ("=", "!="):
            is_apart, wanted = set(targets).isdisjoint, comparator == "!="
            return [item for item, values in pairs if is_apart(values) == wanted]
        if comparator not in _ORDERS or not names:
            return []
        # For `<`, the lowest of an item's values against the highest target; for `>`, the reverse.
        side, holds = comparator.startswith(">"), _ORDERS[comparator]
        bound = degree_range(targets)[not side]
        return [item for item, values in pairs if holds(degree_range(values)[side], bound)]

    def superlative(self, items: Any, mode: Any, name: Any) -> list[Value] | None:
        found, mode = self._database.look_up(_list(items), _text(name)), _text(mode)
        return _best(items, [degree_range(values)[mode == "max"] for values in found], mode)

    def count_superlative(
        self, items: Any, mode: Any, name: Any, among: Any = None
    ) -> list[Value] | None:
        return _best(items, self._counts(items, name, among), _text(mode))

    def count_comparative(
        self, items: Any, name: Any, comparator: Any, number: Any, among: Any = None
    ) -> list[Value]:
        counts, comparator = self._counts(items, name, among), _text(comparator)
        _require(type(number) is tuple and number[0] == "number", "expected a number")
        _require(comparator in _COUNT_TESTS or not items, f"counts cannot be {comparator}")
        pairs = zip(items, counts, strict=True)
        return [item for item, count in pairs if _COUNT_TESTS[comparator](count, number[1])]

    def _counts(self, items: Any, name: Any, among: Any) -> list[int]:
        name = _text(name)
        _require(not is_numeric(self._database.signature(name)[1]), "numbers cannot be counted")
        found = self._database.look_up(_list(items), name)
        if among is None:
            return list(map(len, found))
        self._database.check_objects(_list(among), name)
        is_counted = set(among).__contains__
        return [sum(map(is_counted, values)) for values in found]

    def aggregate(self, mode: Any, items: Any) -> list[Value]:
        _require(_text(mode) in ("sum", "avg"), "the mode is sum or avg")
        are_numbers = all(type(item) is tuple and item[0] == "number" for item in _list(items))
        _require(items and are_numbers, "expected numbers")
        total = sum(item[1] for item in items)
        return [("number", total / len(items) if mode.text == "avg" else total, items[0][2])]

    def ensure_numeric_property(self, name: Any) -> Text:
        _require(
            is_numeric(self._database.signature(_text(name))[1]), "expected a numeric property"
        )
        return name

    def ensure_numeric_entity(self, result: Any) -> list[Value]:
        values = _values(result)
        _require(values and is_numeric(type_of(values[0])), "expected a numeric value")
        return values

    def list_value(self, result: Any) -> Value:
        _require(result is not None, "there is no result")
        if isinstance(result, list):
            return ("list", *sorted(result, key=printed))
        if isinstance(result, int):
            return ("list", ("number", float(result), "count"))
        return result if type(result) is tuple and result[0] == "list" else ("list", result)
