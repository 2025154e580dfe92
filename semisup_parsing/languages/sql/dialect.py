"""
sqlglot's dialect of SQLite, without its translating.

sqlglot is made to carry queries between databases, so it reads the words and functions of them all,
and writes the nearest thing that SQLite has. Here a query must keep the meaning that it has.
"""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

from sqlglot import ErrorLevel, TokenType, exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.generators.sqlite import SQLiteGenerator
from sqlglot.parser import Parser
from sqlglot.parsers.sqlite import SQLiteParser
from sqlglot.tokens import Token

from semisup_parsing.languages.sql.lexemes import say_the_same
from semisup_parsing.languages.sql.names import is_bare

_ALSO_NAMES = re.compile(
    "ASC|CROSS|DESC|END|FILTER|FULL|GLOB|INNER|LEFT|LIKE|MATCH|NATURAL|OFFSET|OUTER|OVER|RANGE|"
    "RECURSIVE|REGEXP|RIGHT|ROWS?|WINDOW|WITH"
)
"""The keywords of SQLite's queries that it takes as names too."""
KEYWORDS = {
    word: token_type
    for word, token_type in SQLite.Tokenizer.KEYWORDS.items()
    if _ALSO_NAMES.fullmatch(word) or not (is_bare(word.lower()) or word.startswith("~"))
}
_NOT_CALLS = {"CASE", "CAST", "EXISTS"}
_AFFINITIES = {"INT": "INTEGER", "CHAR|CLOB|TEXT": "TEXT", "BLOB": "BLOB", "REAL|FLOA|DOUB": "REAL"}
"""All that a type's name means to SQLite, by the first of these that it contains."""


def written(node: exp.Expr, copy: bool = True) -> str:
    return node.sql(PlainSqlite, copy=copy, comments=False, unsupported_level=ErrorLevel.IGNORE)


def type_named(name: str) -> exp.DataType:
    return exp.DataType(this=exp.DType.USERDEFINED, kind=name)


class _Parser(SQLiteParser):
    NO_PAREN_FUNCTION_PARSERS = {"CASE": Parser.NO_PAREN_FUNCTION_PARSERS["CASE"]}
    _parse_limit = Parser._parse_limit  # keeps a negative one

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._translated: set[int] = set()
        """Where the calls start that sqlglot would translate, so that each is tried once."""

    def _parse_function_call(
        self, functions: Any = None, anonymous: bool = False, *args: Any, **kwargs: Any
    ) -> exp.Expr | None:
        """A call that sqlglot would write as something else is only a name with arguments."""
        index = self._index
        if self._next.token_type != TokenType.L_PAREN or self._curr.text.upper() in _NOT_CALLS:
            return super()._parse_function_call(functions, anonymous, *args, **kwargs)
        if index not in self._translated:
            with suppress(Exception):  # such as too few arguments, for another database
                call = super()._parse_function_call(functions, anonymous, *args, **kwargs)
                if not call or self._has_read_as_written(call, index):
                    return call
            self._translated.add(index)
            self._retreat(index)
        return super()._parse_function_call(functions, True, *args, **kwargs)

    def _has_read_as_written(self, call: exp.Expr, first: int) -> bool:
        tokens = self._tokens[first : self._index]
        counts = Counter(token.token_type for token in tokens)
        is_whole = counts[TokenType.L_PAREN] == counts[TokenType.R_PAREN]
        text = self.sql[tokens[0].start : tokens[-1].end + 1]
        return is_whole and say_the_same(text, written(call))

    def _is_predicate_ahead(self) -> bool:
        """IN, BETWEEN and LIKE bind as `=` and IS do. That decides what their NOT applies to."""
        token = self._next if self._curr.token_type == TokenType.NOT else self._curr
        return token.token_type in self.RANGE_PARSERS or super()._is_predicate_ahead()

    def _parse_range_rhs(self) -> exp.Expr | None:
        return self._parse_is_rhs()

    def _negate_range(self, this: exp.Expr | None = None) -> exp.Expr | None:
        """`a NOT IN b` is written as `NOT a IN b`, which would take in an operator after it."""
        negated = super()._negate_range(this)
        is_followed = self._curr.token_type in self.EQUALITY | self.COMPARISON
        return exp.Paren(this=negated) if is_followed and isinstance(negated, exp.Not) else negated

    def _parse_cast(self, strict: bool, safe: bool | None = None) -> exp.Expr:
        value = self._parse_assignment()
        if not self._match(TokenType.ALIAS):
            self.raise_error("Expected AS after CAST")
        name = ""
        while self._curr and self._curr.token_type not in (TokenType.L_PAREN, TokenType.R_PAREN):
            name += f" {self._curr.text.upper()}"
            self._advance()
        affinity = next((v for k, v in _AFFINITIES.items() if re.search(k, name)), "NUMERIC")
        if self._match(TokenType.L_PAREN, advance=False):
            affinity += f"({', '.join(map(written, self._parse_wrapped_csv(self._parse_number)))})"
        return exp.Cast(this=value, to=type_named(affinity))


class _Generator(SQLiteGenerator):
    SUPPORTS_TABLE_ALIAS_COLUMNS = True


class _Tokenizer(SQLite.Tokenizer):
    KEYWORDS = KEYWORDS

    def tokenize(self, sql: str) -> list[Token]:
        """`.5` is one token, since a word before a dot would be taken for a table."""
        tokens: list[Token] = []
        for token in super().tokenize(sql):
            is_after_dot = tokens and tokens[-1].token_type == TokenType.DOT
            if is_after_dot and token.token_type == TokenType.NUMBER:
                token.start, token.text = tokens.pop().start, f"0.{token.text}"
            tokens.append(token)
        return tokens


class PlainSqlite(SQLite):
    Tokenizer, Parser, Generator = _Tokenizer, _Parser, _Generator

    def to_json_path(self, path: exp.Expr | None) -> exp.Expr | None:
        """Any but a chain of keys stays a string."""
        is_plain = path and re.fullmatch(r'\$(\.([a-zA-Z]\w*|"[\w ]+"))*', path.name, re.ASCII)
        return super().to_json_path(path) if is_plain else path
