import json
import re
from collections.abc import Iterable
from typing import Any, Optional

import sqlglot
from more_itertools import partition
from sqlglot import exp
from sqlglot.errors import SqlglotError

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Grammar, Primitive, Tree, parse_asdl
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.sql import syntax
from semisup_parsing.languages.sql.dialect import PlainSqlite, written
from semisup_parsing.languages.sql.double_quotes import Schema, refuse_quoted_strings
from semisup_parsing.languages.sql.executor import SqliteExecutor
from semisup_parsing.languages.sql.lexemes import say_the_same
from semisup_parsing.languages.sql.names import is_name, token_of_name
from semisup_parsing.linkers.database import Database
from semisup_parsing.linkers.linker import Linker

_ROOT = "root = query"
_SCHEMA = "schema "
"""Opens the observation that holds the schema that the parser was trained on."""


@Language.register("sql")
class Sql(Language):
    """
    Queries in SQLite's dialect. The grammar is induced from the labelled ones. With a `database`,
    they are run on it, and its tables and columns can be named though no labelled query does.
    """

    primitives = {
        "name": Primitive("x", is_name),
        "string": Primitive(" ", lambda token: token and "\0" not in token, multi_token=True),
        "number": Primitive("1", re.compile(r"[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?", re.I).fullmatch),
        "type_name": Primitive("TEXT", re.compile(r"[A-Z]+(\([0-9, ]+\))?").fullmatch),
        "json_scalar": Primitive("true", re.compile(r'true|false|"[\w ]+"').fullmatch),
    }
    symbol_types = ("name", "type_name", "json_scalar")

    def __init__(
        self, database: Optional[str] = None, executor: Optional[Executor] = None, **kwargs: Any
    ) -> None:
        super().__init__(executor or (SqliteExecutor(database) if database else None), **kwargs)

    def usual_linkers(self) -> dict[str, Linker]:
        linkers = super().usual_linkers()
        if isinstance(self.executor, SqliteExecutor):
            linkers["database"] = Database(self.executor.path, token_of_name)
        return linkers

    def parse(self, text: str) -> Tree:
        tree = syntax.to_tree(_query(text))
        if not say_the_same(text, printed := self.unparse(tree)):
            raise ProgramError(
                f"the query has a construct that is not supported, and would become: {printed}"
            )
        # Spellings that print alike get one tree.
        return tree if printed == text else self.parse(printed)

    def program(self, text: str) -> Program:
        program = super().program(text)
        if '"' in text:
            refuse_quoted_strings(_query(text), text, self._schema())
        return program

    def unparse(self, tree: Tree) -> str:
        try:
            return written(syntax.to_node(tree), copy=False)
        except (SqlglotError, AttributeError, TypeError, ValueError) as error:
            raise ProgramError(f"the query cannot be written: {error}") from None

    def grammar_for(self, tree: Tree) -> Grammar:
        return parse_asdl(_asdl(syntax.rules(tree)), self.primitives)

    def observations(self, utterance: Utterance, program: Program) -> Iterable[str]:
        yield from dict.fromkeys(syntax.rules(program.tree))
        if schema := self._schema():
            yield _SCHEMA + json.dumps(schema)

    def adapt(self, observations: Iterable[str]) -> None:
        rules, schemas = partition(lambda each: each.startswith(_SCHEMA), observations)
        self.asdl = _asdl(rules)
        schema = self._schema()
        names = [name for table, columns in schema.items() for name in (table, *columns)]
        self.known_tokens = list(map(token_of_name, names))
        if isinstance(self.executor, SqliteExecutor):
            trained_on = [json.loads(each.removeprefix(_SCHEMA)) for each in schemas]
            self.executor = self.executor.expecting(trained_on)

    def _schema(self) -> Schema:
        return self.executor.schema() if isinstance(self.executor, SqliteExecutor) else {}


def _query(text: str) -> exp.Expr:
    try:
        parsed = sqlglot.parse(text, read=PlainSqlite)
    except SqlglotError as error:
        raise ProgramError(f"not valid SQL: {str(error).splitlines()[0]}") from None
    match [each for each in parsed if each and not isinstance(each, exp.Semicolon)]:
        case [exp.Select() | exp.SetOperation() as query]:
            return query
    raise ProgramError("a program is one query")


def _asdl(rules: Iterable[str]) -> str:
    return "\n".join([_ROOT, *sorted(set(rules))])
