"""
What expressions evaluate to: a value, a `Text`, a list of values, a count (an `int`), or nothing
(`None`). A name is a `str`, and the other values are tuples that start with their kind.
"""

import math
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any, NamedTuple

type Value = Any
"""A name, or `("number", magnitude, unit)`, `("date", year, month, day)`, `("time", hour, minute)`,
`TRUE`, or a finished answer: `("list", *values)`."""

TRUE = ("boolean", "true")


class ExecutionError(Exception):
    pass


class Text(NamedTuple):
    """A property, a comparator or a mode."""

    text: str


def is_value(result: object) -> bool:
    return type(result) in (str, tuple)


@lru_cache(maxsize=1 << 14)
def type_of(value: Value) -> str:
    if isinstance(value, str):
        return value.rpartition(".")[0]
    if value[0] == "number":
        return f"{value[2]}_number"
    return type_of(value[1]) if value[0] == "list" else f"en.{value[0]}"


def is_numeric(type_name: str) -> bool:
    return type_name.endswith("_number") or type_name in ("en.date", "en.time")


def degree(value: Value) -> float:
    """What a value is ordered by."""
    kind = value[0] if isinstance(value, tuple) else None
    if kind in ("number", "time"):
        return value[1]
    if kind == "date":
        return 10_000 * max(value[1], 0) + 100 * max(value[2], 0) + max(value[3], 0)
    raise ExecutionError(f"{printed(value)} has no degree")


def degree_range(values: list[Value]) -> tuple[float, float]:
    degrees = list(map(degree, values))
    return (min(degrees), max(degrees)) if degrees else (math.nan, math.nan)


def printed(result: Any) -> str:
    if isinstance(result, str):
        return f"(name {result})"
    if isinstance(result, Text):
        return f"(string {result.text})"
    if isinstance(result, int):
        return f"(number {result})"
    parts: list[Any]
    kind, *parts = ("list", *result) if isinstance(result, list) else result
    if kind == "list":
        parts = list(map(printed, parts))
    elif kind == "number":
        parts = list(filter(None, [_magnitude(parts[0]), parts[1]]))
    return f"({' '.join([kind, *map(str, parts)])})"


def _magnitude(number: float) -> str:
    if number == int(number):
        return str(int(number))
    if abs(number) < 0.001:
        return f"{number:.2e}"
    return str(Decimal(repr(number)).quantize(Decimal("0.001"), ROUND_HALF_UP))
