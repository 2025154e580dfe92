import re
from collections.abc import Iterable
from typing import Optional

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Grammar, Primitive, Tree, parse_asdl
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.sql import syntax
from semisup_parsing.languages.sql.executor import SqliteExecutor
from semisup_parsing.languages.sql.names import is_name, token_of_name

_ROOT = "root = query"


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

    def __init__(self, database: Optional[str] = None, executor: Optional[Executor] = None) -> None:
        super().__init__(executor or (SqliteExecutor(database) if database else None))

    def parse(self, text: str) -> Tree:
        try:
            statements = list(filter(None, sqlglot.parse(text, read=syntax.DIALECT)))
        except SqlglotError as error:
            raise ProgramError(f"not valid SQL: {str(error).splitlines()[0]}") from None
        if len(statements) != 1 or not isinstance(statements[0], exp.Select | exp.SetOperation):
            raise ProgramError("a program is one query")
        tree = syntax.to_tree(statements[0])
        if _gist(self.unparse(tree)) != _gist(statements[0].sql(syntax.DIALECT, comments=False)):
            raise ProgramError("the query has a construct that is not supported")
        return tree

    def unparse(self, tree: Tree) -> str:
        try:
            return syntax.to_node(tree).sql(syntax.DIALECT, copy=False)
        except (SqlglotError, AttributeError, TypeError, ValueError) as error:
            raise ProgramError(f"the query cannot be written: {error}") from None

    def grammar_for(self, tree: Tree) -> Grammar:
        return parse_asdl(_asdl(syntax.rules(tree)), self.primitives)

    def observations(self, utterance: Utterance, program: Program) -> Iterable[str]:
        return dict.fromkeys(syntax.rules(program.tree)).keys()

    def adapt(self, observations: Iterable[str]) -> None:
        self.asdl = _asdl(observations)
        if isinstance(self.executor, SqliteExecutor):
            schema = self.executor.schema()
            names = [name for table, columns in schema.items() for name in (table, *columns)]
            self.known_tokens = list(map(token_of_name, names))


def _gist(query: str) -> str:
    """Without what a tree is allowed to lose."""
    return re.sub(r'"| asc\b', "", query.lower())


def _asdl(rules: Iterable[str]) -> str:
    return "\n".join([_ROOT, *sorted(set(rules))])
