"""Loads a Lark grammar, and parses text with it into whatever its callbacks build."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import regex
from lark import Lark, UnexpectedCharacters, UnexpectedInput
from lark.common import ParserConf
from lark.exceptions import LarkError
from lark.grammar import Rule
from lark.lexer import PatternRE, TerminalDef
from lark.load_grammar import load_grammar
from lark.parser_frontends import ParsingFrontend

from semisup_parsing.errors import GrammarError, ProgramError
from semisup_parsing.languages.lark.size import refuse_too_many_alternatives
from semisup_parsing.languages.tokens import tokenize

MAX_EARLEY_TOKENS = 300
"""Earley's time can grow with the cube of the length."""

_UNSUPPORTED = {
    r"%declare\b": "`%declare` is not supported, since its terminals have no text to write",
    r"%import\s+(?!(common|lark|python|unicode)\b)": (
        "`%import` of a file is not supported, since the archive could not carry it; "
        "paste its rules in"
    ),
}


class Reader:
    """Reads with LALR where that works, since it is some thirty times as fast as Earley."""

    def __init__(self, grammar: str, start: str) -> None:
        _refuse_unsupported(grammar)
        build = partial(Lark, start=start, keep_all_tokens=True, edit_terminals=_scope_flags)
        try:
            loaded, _ = load_grammar(grammar, "<string>", [], global_keep_all_tokens=True)
            refuse_too_many_alternatives(loaded)
            self.lark = build(loaded)
        except (LarkError, OSError, RecursionError, re.error, regex.error) as error:
            raise GrammarError(f"the Lark grammar cannot be read: {error}".strip()) from None
        if not self.lark.rules:
            raise GrammarError(f"the Lark grammar has no rule '{start}'")
        self._start, self._lalr = start, None
        # LALR's lexer joins the patterns into one, where their groups would be confused.
        if not any(_uses_groups(each.pattern.to_regexp()) for each in self.lark.terminals):
            with suppress(LarkError):
                self._lalr = build(loaded, parser="lalr")

    def parser(self, callbacks: Mapping[Rule, Callable[..., Any]]) -> Callable[[str], Any]:
        """A rule's callback gets the results of its symbols. Bad text raises `ProgramError`."""
        earley = self._with(self.lark, callbacks)
        lalr = self._lalr and self._with(self._lalr, callbacks)

        def parse(text: str) -> Any:
            # LALR settles a conflict by shifting, so it can refuse a text that is in the language.
            if lalr:
                with suppress(UnexpectedInput):
                    return lalr(text)
            if (count := len(tokenize(text))) > MAX_EARLEY_TOKENS:
                raise ProgramError(
                    f"LALR cannot read the program, which has {count:,} tokens; "
                    f"the limit for Earley is {MAX_EARLEY_TOKENS}"
                )
            try:
                return earley(text)
            except UnexpectedInput as error:
                problem = f"{_place(error, text)}; it expects {self._expected(error)}"
                raise ProgramError(f"the grammar does not allow {problem}") from None

        return parse

    def _expected(self, error: Any) -> str:
        names = getattr(error, "allowed", None) or getattr(error, "expected", ())
        shown = sorted(
            repr(each.pattern.value) if each.pattern.type == "str" else each.user_repr()
            for each in self.lark.terminals
            if each.name in names
        )
        return " or ".join(shown[:8] + ["..."] * (len(shown) > 8)) or "nothing more"

    def _with(self, lark: Lark, callbacks: Any) -> Callable[[str], Any]:
        # Lark's own trees do not say which alternative of a rule was taken.
        settings = ParserConf(lark.rules, callbacks, [self._start])
        settings.parser_type = lark.options.parser
        return ParsingFrontend(lark.lexer_conf, settings, lark.options).parse


def _scope_flags(terminal: TerminalDef) -> None:
    """Writes `(?i)a` as `(?i:a)`, which may stand inside another pattern."""
    pattern = terminal.pattern
    if pattern.type == "re" and (opening := re.match(r"(\(\?[aimsux]+\))+", pattern.value)):
        flags, rest = re.sub(r"\W", "", opening[0]), pattern.value[opening.end() :]
        comment_end = "\n" * ("x" in flags)
        terminal.pattern = PatternRE(f"(?{flags}:{rest}{comment_end})", pattern.flags, pattern.raw)


def _uses_groups(pattern: str) -> bool:
    return any(re.findall(r"(\\[1-9]|\(\?P|\(\?\()|\\.", pattern))


def _refuse_unsupported(grammar: str) -> None:
    if re.fullmatch(r"[^:\n]*\.\w+", grammar):
        raise GrammarError(
            f"`grammar` is the text of the grammar, so that the archive carries it: "
            f"write `grammar: importstr '{grammar}'`"
        )
    for number, line in enumerate(grammar.split("\n"), start=1):
        for pattern, problem in _UNSUPPORTED.items():
            if re.match(pattern, " ".join(line.split())):
                raise GrammarError(f"line {number} of the Lark grammar: {problem}")


def _place(error: UnexpectedInput, text: str) -> str:
    if not isinstance(error, UnexpectedCharacters):
        return "the program to end where it does"
    start = error.pos_in_stream or 0
    return f"{text[start : start + 30]!r}, at character {start + 1}"
