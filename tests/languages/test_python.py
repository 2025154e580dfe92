import ast
import random
import re
import sysconfig
from itertools import islice
from pathlib import Path

import pytest

from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Tree, actions_to_tree, tree_to_actions
from semisup_parsing.languages.python import Python
from tests.grammar.trees import random_tree
from tests.helpers import needs_data, python_meaning

PYTHON = Python()


def through_actions(text):
    actions = tree_to_actions(PYTHON.grammar, PYTHON.parse(text), split=list)
    return PYTHON.unparse(actions_to_tree(PYTHON.grammar, actions))


@pytest.mark.parametrize(
    "text",
    [
        *("if x > 1:", "elif not x:", "else:", "while True:", "for a, b in pairs:", "try:"),
        *("except:", "except (A, B) as e:", "finally:", "with open(f) as g, h:", "@a.b(c=1)"),
        *("def f(a, b=1, *c, **d):", "async def f(a, /, *, b):", "class A(B, metaclass=C):"),
        *("x = y = [1, *z]", "a, *b = c", "x[1:2, ::3] += -1", "del a.b, (c, d)", "x: int = 1"),
        *("from ..a.b import c as d, e", "from . import *", "import a.b as c", "raise A from b"),
        *("print('it\\'s \"%s\"\\n' % b'\\xff')", "f'{a!r:>{width}} {{b}}'", "0 < a <= 1e+30"),
        *("{**a, 'b': {c for c in d if e}}", "lambda a, b=2: (a if b else None)", "(1).real"),
        *("x = 1\ny = 2", "if a:\n    b\nelif c:\n    d\nelse:\n    e", "if a:\n    pass"),
        *("def f(a, /, b, c=1, d=2):", "while (a, b):", "with ((a, b)):", "{**(a or b)}"),
        f"call({', '.join(['argument'] * 40)})",
    ],
)
def test_programs_and_fragments_come_back_without_a_scaffold(text):
    printed = through_actions(text)
    assert python_meaning(printed) == python_meaning(text)
    assert printed.count("\n") == text.count("\n")
    assert printed.count("pass") == text.count("pass")


def test_equal_programs_have_equal_text():
    assert PYTHON.program('   elif  f ( u"a" "b" , ) :  # why').text == "elif f('ab'):"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (", "not valid Python"),
        ("if a: pass\nelse:", "not valid Python"),
        ("if a:\n if b:", "not valid Python"),
        ("@a\n@b", "not valid Python"),
        ("a\0", "not valid Python"),
        ("  ", "empty"),
        ("# only a comment", "no statement"),
        ("match x:\n case 1: pass", "`match` statements are not supported"),
        ("-" * 2_000 + "1", "nested too deeply"),
    ],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(ProgramError, match=message):
        PYTHON.program(text)


def test_whatever_the_grammar_allows_prints_as_python_and_reads_back():
    tokens = {
        "identifier": ["a", "_b", "é", "match", "print"],
        "number": ["0", "17", "2.50", "1e999", "3j", "0x1F"],
        "count": ["0", "1", "9"],
        "string": ["", "a b", "'", '"', "\\", "\n", "{}", "好", "\ud800"],
    }
    for tree in islice(random_tree(PYTHON.grammar, random.Random(0), tokens, depth=4), 3_000):
        text = PYTHON.unparse(tree)
        assert python_meaning(PYTHON.program(text).text) == python_meaning(text)


@pytest.mark.parametrize(
    "text",
    [
        *("""f"{a['k']} it's\\n" """, "f'{ {a: b}[a]!s:{c}.2f}'", "f'{(lambda: a)} {(a, b)}'"),
        *(""" f"{'\\n'.join(a)}" """, 'f"""{a[\'k\']} "b" c"""', "f'{(a if b else c)}'"),
        *("x = 1e309, 1e+16j", "def f(a: int = 1, /, *b: c, d=2) -> e:", "f(**(a or b))"),
    ],
)
def test_the_spelling_is_fixed_whatever_the_interpreter(text):
    assert through_actions(text) == text.strip()


def test_an_f_string_may_hold_any_text_and_nest_to_any_depth():
    text = "'''" + '"""{\\\n\0}'
    inner = Tree("Str", (text,))
    for _ in range(6):
        value = Tree("FormattedValue", (inner, None, None))
        inner = Tree("JoinedStr", ([Tree("Text", (text,)), value],))
    tree = Tree("Expr", (inner,))
    assert PYTHON.parse(PYTHON.unparse(tree)) == tree


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("except A, B:", "except expressions without parentheses"),
        ("try: a\nexcept A, B: b", "except expressions without parentheses"),
        ("x = t'{a}'", "template strings"),
        ("if t'{a}':", "template strings"),
        ("except* A:", "`except*` clauses"),
        ("match x:", "`match` statements"),
        ("case [a, b]:", "`match` statements"),
        ("type A = int", "`type` statements"),
        ("def f[T](a):", "type parameters"),
        ("class A[T]: pass", "type parameters"),
        ("def f(*a: *B):", "starred expressions"),
        ("x = *a", "starred expressions"),
    ],
)
def test_syntax_outside_the_grammar_is_reported_by_name(text, name):
    with pytest.raises(ProgramError, match=f"^{re.escape(name)}.* are not supported"):
        PYTHON.program(text)


@pytest.mark.parametrize(
    "path",
    [
        *(r"C:\new\table.txt", r"d:\temp", r"\\nas\new", r"..\tests\run", r"%TEMP%\new"),
        *(r"data\raw notes.txt", r"src\new\data", r"copy C:\tmp\x64 now", r"logs\*.txt"),
    ],
)
def test_a_quoted_path_keeps_its_backslashes(path):
    assert PYTHON.utterance(f'print "{path}"').literals == ["print", path]
    assert PYTHON.utterance(f"print {path!r}").literals == ["print", path]


@pytest.mark.parametrize("text", ["\t", "a\tb", "one\ntwo.", "Total:\t%d", "Q:\n", "\r\nend"])
def test_other_text_is_no_path(text):
    assert PYTHON.utterance(f"print {text!r}").literals == ["print", text]


@pytest.mark.parametrize(
    ("kind", "token"),
    [("identifier", each) for each in ("class", "None", "1a", "a b", "", "ﬁ")]
    + [("number", each) for each in ("01", "1_", "a", "٣", "1\n")],
)
def test_primitives_refuse_what_python_would(kind, token):
    assert not PYTHON.primitives[kind].accepts(token)


def test_escapes_in_an_utterance_are_read_as_in_python():
    utterance = PYTHON.utterance(r"replace '\t' with '\\t', '\d+' or r'\n'")
    assert utterance.literals == ["replace", "\t", "with", "\\t", ",", "\\d+", "or", "\\n"]


def test_a_module_is_cut_into_lines_like_the_labelled_ones():
    source = '"""Doc."""\n@cached\ndef f(a,\n b):\n  "Doc."\n  if a: return 1\n  else: b()'
    expected = ["@cached", "def f(a, b):", "if a:", "return 1", "else:", "b()"]
    assert list(PYTHON.programs_in(source)) == expected


def test_a_line_that_is_not_supported_costs_a_module_only_that_line():
    source = "a = t'{b}'\nfor (c) in d: e = f'{c['k']}'"
    assert list(PYTHON.programs_in(source)) == ["a = t'{b}'", "for c in d:", """e = f"{c['k']}\""""]


@needs_data("django")
def test_every_django_line_comes_back_from_its_actions():
    splits = ("django:train", "django:dev", "django:test")
    lines = [record.program for split in splits for record in PairReader(PYTHON).records(split)]
    assert len(lines) == 18_805
    assert [x for x in lines if python_meaning(through_actions(x)) != python_meaning(x)] == []


@pytest.mark.parametrize("module", ["dataclasses", "asyncio/tasks", "statistics", "_pyrepl/utils"])
def test_the_standard_library_comes_back_from_its_actions(module):
    file, checked = Path(sysconfig.get_path("stdlib"), f"{module}.py"), 0
    for source in map(ast.unparse, ast.parse(file.read_bytes()).body):
        try:
            printed = through_actions(source)
        except ProgramError as error:
            assert "are not supported" in str(error), source
            continue
        assert python_meaning(printed) == python_meaning(source)
        checked += 1
    assert checked > 10
