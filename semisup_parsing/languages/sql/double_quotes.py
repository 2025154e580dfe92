"""Text in double quotes is a name, but SQLite takes it for a string if nothing has that name."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from semisup_parsing.errors import ProgramError
from semisup_parsing.languages.sql.names import token_of_name

type Schema = Mapping[str, Sequence[str]]
"""The columns of each table and view."""

_ROW_IDS = ("rowid", "oid", "_rowid_")


def refuse_quoted_strings(query: exp.Expr, text: str, schema: Schema) -> None:
    """Where `schema` lacks a table of the query, a name's place must show that it is one."""
    columns = list(query.find_all(exp.Column))
    quoted = [each for each in columns if not each.table and _is_double_quoted(each.this, text)]
    own = [each.alias for each in query.find_all(exp.Alias)]
    own += [name.name for each in query.find_all(exp.TableAlias) for name in each.columns]
    tables = {token_of_name(each.name) for each in query.find_all(exp.Table)}
    tables -= {token_of_name(each.alias) for each in query.find_all(exp.CTE)}
    stored = {token_of_name(table): names for table, names in schema.items()}

    if schema and tables <= stored.keys():
        names = [*_ROW_IDS, *(name for table in tables for name in stored[table])]
        problem = 'no such column: "{}"; a string goes in single quotes'
    else:
        doubtful = {id(each) for each in quoted if _may_be_string(each)}
        names = [each.name for each in columns if id(each) not in doubtful]
        problem = '"{0}" may be a string or a column: write it in single quotes, or as [{0}]'
    known = set(map(token_of_name, own + names))
    for column in quoted:
        if token_of_name(column.name) not in known:
            raise ProgramError(problem.format(column.name))


def _is_double_quoted(name: exp.Expr, text: str) -> bool:
    return bool(name.args.get("quoted")) and text[name.meta["start"]] == '"'


def _may_be_string(column: exp.Column) -> bool:
    """Whether it comes after the first operand of a comparison, a `||` or a function."""
    parent = column.parent
    if isinstance(parent, exp.Anonymous):
        return bool(column.index)
    takes_strings = isinstance(parent, exp.Predicate | exp.DPipe | exp.Func)
    return takes_strings and column.arg_key != "this" and not isinstance(parent, exp.Connector)
