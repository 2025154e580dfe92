"""Counts a grammar's alternatives without expanding them, which can take Lark for ever."""

from collections.abc import Mapping
from math import prod
from typing import Any

from lark import Tree
from lark.load_grammar import REPEAT_BREAK_THRESHOLD, Grammar

from semisup_parsing.errors import GrammarError

MAX_ALTERNATIVES = 2_000


def refuse_too_many_alternatives(grammar: Grammar) -> None:
    definitions = {name: (parameters, body) for name, parameters, body, _ in grammar.rule_defs}
    rules: list[tuple[str, tuple[int, ...]]] = [
        (name, ()) for name, (parameters, _) in definitions.items() if not parameters
    ]
    numbers: dict[object, int] = {}

    def number_of(symbol: Any, given: Mapping[str, int]) -> int:
        """The same for equal symbols. A new use of a template is one more rule."""
        if isinstance(symbol, Tree) and symbol.data == "value":
            return number_of(symbol.children[0], given)
        if isinstance(symbol, Tree) and symbol.data == "template_usage":
            template, *arguments = symbol.children
            symbol = (_name(template), tuple(number_of(each, given) for each in arguments))
            if symbol not in numbers and symbol[0] in definitions:
                rules.append(symbol)
        return given.get(_name(symbol), numbers.setdefault(symbol, len(numbers)))

    counts = dict.fromkeys(definitions, 0)
    for name, arguments in rules:  # which grows
        parameters, body = definitions[name]
        repeated = {each.children[0] for each in body.find_data("expr") if _is_list(each)}
        counts[name] += _count(body) + 2 * sum(map(_count, repeated))
        if sum(counts.values()) > MAX_ALTERNATIVES:
            raise GrammarError(
                f"the Lark grammar expands to more than {MAX_ALTERNATIVES:,} alternatives, which "
                f"is the limit. Move some optional parts of the rule "
                f"'{max(counts, key=counts.__getitem__)}' to another"
            )
        for usage in body.find_data("template_usage"):
            number_of(usage, dict(zip(parameters, arguments, strict=False)))


def _name(symbol: object) -> str:
    return getattr(symbol, "name", "")


def _is_list(part: Tree) -> bool:
    """Lark makes a rule for it, with each of its items as the first and as a later one."""
    return part.children[1] in ("*", "+")


def _count(part: Any) -> int:
    match part:
        case Tree("expansions", choices):
            count = sum(map(_count, choices))
        case Tree("expansion" | "alias", parts):
            count = prod(map(_count, parts))
        case Tree("maybe", [item]) | Tree("expr", [item, "?"]):
            count = _count(item) + 1
        case Tree("expr", [_, "*"]):
            count = 2
        case Tree("expr", [item, "~", *bounds]):
            least, most, each = int(str(bounds[0])), int(str(bounds[-1])), _count(item)
            is_inline = most < REPEAT_BREAK_THRESHOLD
            count = sum(each**times for times in range(least, most + 1)) if is_inline else each
        case _:
            count = 1
    return min(count, MAX_ALTERNATIVES + 1)
