import ast
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from importlib import resources

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Primitive, Tree, parse_asdl
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.python.fragments import parse_fragment
from semisup_parsing.languages.python.from_ast import FromAst
from semisup_parsing.languages.python.printer import to_source
from semisup_parsing.languages.python.source import InvalidPython, lines_of, parse_source
from semisup_parsing.languages.python.to_ast import ToAst
from semisup_parsing.languages.tokens import Shape, Token, token_of, token_with, tokenize

_NUMBER = re.compile(r"(0|[1-9][0-9]{0,999})(\.[0-9]+)?(e[-+]?[0-9]+)?j?|0x[0-9a-fA-F]+|0o[0-7]+")
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|0(?![0-9]))""")
_WINDOWS_PATH = re.compile(
    r"""
    (?!(?:[^\\]|\\\\)*$)  # doubled backslashes are escapes
    (?: (?: (?:^|.*\s) (?:[A-Za-z]:|\.\.?|~|%\w+%) | \\\\[\w.-]+ ) \\ [\w.$*-]{2} .*  # by its root
      | [\w .-]* (?:\\[\w*][\w .*()-]*)+ \.[A-Za-z]\w{0,4}  # by its file's suffix
      | (?=.*\\[^\W0nrtxu]\w) [\w.-]* (?:\\[\w.-]{2,})+ \\?  # by a part that is no escape
    )
    """,
    re.VERBOSE,
)


def _is_identifier(token: str) -> bool:
    # Python would read an identifier that is not normalised as another one.
    return (
        token.isidentifier()
        and not keyword.iskeyword(token)
        and unicodedata.is_normalized("NFKC", token)
    )


@Language.register("python")
class Python(Language):
    """One or more statements, or one line that opens a block, such as `elif x:` or `@property`."""

    asdl = (resources.files(__package__) / "python.asdl").read_text(encoding="utf-8")
    primitives = {
        "identifier": Primitive("x", _is_identifier),
        "number": Primitive("0", _NUMBER.fullmatch),
        "count": Primitive("0", re.compile("[0-9]{1,3}").fullmatch),
        "string": Primitive(" ", multi_token=True),
    }
    source_suffix = ".py"

    grammar = parse_asdl(asdl, primitives)
    _from_ast = FromAst(grammar)
    _to_ast = ToAst(grammar)

    def parse(self, text: str) -> Tree:
        text = (textwrap.dedent(text) if text[:1].isspace() else text).strip()
        try:
            module = parse_source(text)
        except InvalidPython:
            if fragment := parse_fragment(text, self._from_ast):
                return fragment
            raise
        return self._from_ast(module)

    def unparse(self, tree: Tree) -> str:
        return to_source(self._to_ast(tree))

    def tokenize_utterance(self, text: str) -> list[Token]:
        tokens = tokenize(text)
        if "\\" not in text:
            return tokens
        return [t if _WINDOWS_PATH.fullmatch(t.literal) else _unescaped(t) for t in tokens]

    def tokenize_program(self, text: str) -> list[Token]:
        first, *others = filter(None, text.split("\n"))
        tokens = tokenize(first)
        for line in others:
            indent = line.removesuffix(line.lstrip())
            tokens += [token_of("\n" + indent), *tokenize(line)]
        return list(map(_unescaped, tokens)) if "\\" in text else tokens

    def join_tokens(self, tokens: Sequence[str]) -> str:
        return re.sub(r"(\n *) ", r"\1", " ".join(tokens))

    def programs_in(self, source: str) -> Iterator[str]:
        """Each simple statement and each header of a module, without its docstrings."""
        return map(self._as_printed, lines_of(source))

    def _as_printed(self, line: str) -> str:
        try:
            return self.unparse(self.parse(line))
        except ProgramError, RecursionError:
            return line  # to be reported when it is read


def _unescaped(token: Token) -> Token:
    """Reads the escapes of a quoted string, and keeps those of regular expressions, like `\\d`."""
    if token.shape != Shape.QUOTED or token.text.startswith(("r", "br", "fr")):
        return token
    literal = _ESCAPE.sub(lambda escape: ast.literal_eval(f"'{escape[0]}'"), token.literal)
    return token_with(token.text, literal, token.shape)
