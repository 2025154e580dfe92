"""A query's text as SQLite cuts it up, which shows whether two queries say the same."""

import re
from collections.abc import Iterator

from semisup_parsing.languages.sql.names import name_of_token

_LEXEME = re.compile(
    r"""
    (?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?:'[^']*')+ | (?:"[^"]*")+ | (?:`[^`]*`)+ | \[[^]]*\]
    | 0x[0-9a-f]+ | (?:\d[\d_]*\.?[\d_]*|\.\d+)(?:e[-+]?\d+)?(?!\w) | [\w$]+ | [=!<>]= | <> | \S
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_SYNONYMS = {
    "==": "=",
    "!=": "<>",
    "isnull": "is null",
    "notnull": "is not null",
    "is not distinct from": "is",
    "is distinct from": "is not",
    "cross join": ",",
    "on true|not indexed|_values": "",
    r"select \* from \( values": "values",
    "desc nulls last": "desc",
    "(?<!desc )nulls first": "",
    r"limit (\S+) , (\S+)": r"limit \2 offset \1",
    r"(select|\() all": r"\1",
    r"(rows|range|groups) (\S+ preceding|current row)": r"\1 between \2 and current row",
    **{
        rf"{name} \(": f"{usual} ("
        for name, usual in [
            ("substr", "substring"),
            ("ifnull", "coalesce"),
            ("pow", "power"),
            ("ceiling", "ceil"),
            ("if", "iif"),
            ("string_agg", "group_concat"),
        ]
    },
}
_LAYOUT = {"as", "asc", "is", "not", "(", ")", ";"}


def lexemes(text: str) -> Iterator[str]:
    return (match[0] for match in _LEXEME.finditer(text) if not match["comment"])


def say_the_same(first: str, second: str) -> bool:
    """
    Whether they differ only in layout and synonyms. Parentheses, the place of NOT and the spelling
    of a type are left to the dialect.
    """
    return _gist(first) == _gist(second)


def _gist(text: str) -> tuple[list[str], int]:
    spaced = " ".join(map(_plain, _without_types(text)))
    for spelling, usual in _SYNONYMS.items():
        spaced = re.sub(rf"(?<!\S)(?:{spelling})(?!\S)", usual, spaced)
    words = spaced.split()
    return [word for word in words if word not in _LAYOUT], words.count("not")


def _plain(lexeme: str) -> str:
    """In lower case and without quotes, since a name may be written even as a string."""
    if lexeme[0] in "'\"`[":
        return re.sub(r"""['"`\[\]\s]""", "", lexeme.lower())
    if re.fullmatch("0x[0-9a-f]+", lexeme, re.IGNORECASE):
        return str(int(lexeme, 16))
    if re.match(r"\.?\d", lexeme):
        return re.sub(r"^\.", "0.", lexeme).replace("_", "").lower()
    return lexeme.lower()


def _without_types(text: str) -> Iterator[str]:
    opened_by, previous = [""], ""
    for lexeme in lexemes(text):
        if lexeme == "(":
            opened_by.append(previous)
        elif lexeme == ")" and len(opened_by) > 1:
            opened_by.pop()
        previous = lexeme.lower()
        if previous == "as" and opened_by[-1] == "cast":
            opened_by[-1] = "a type"
        if "a type" not in opened_by:
            yield lexeme


def with_strict_names(text: str) -> str:
    """SQLite takes an unknown name in double quotes for a string, but not one in backticks."""

    def strict(match: re.Match[str]) -> str:
        is_quoted = match[0].startswith('"')
        return f"`{name_of_token(match[0]).replace('`', '``')}`" if is_quoted else match[0]

    return _LEXEME.sub(strict, text) if '"' in text else text
