import random
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import ApplyConstr, actions_to_tree, tree_to_actions
from semisup_parsing.languages.induced_sexpressions import InducedSExpressions
from tests.grammar.trees import random_tree
from tests.helpers import adapted

LABELLED = ["(and (red x) (big x))", "(and (red y) (near y z) (big z))", '(named x "Ana Lima")']


def actions_of(language, text):
    tree = language.specialised(language.program(text).tree)
    return tree_to_actions(language.grammar, tree, split=list)


atoms = st.sampled_from(["and", "red", "x", "-1.5", '""', r'"a \"b\" (c)"', r'"\d"', 'a"b c"', "é"])
expressions = st.recursive(atoms, lambda each: st.lists(each).map(lambda x: f"({' '.join(x)})"))


@given(expressions)
def test_any_labelled_expression_comes_back_from_its_actions(text):
    language = adapted(InducedSExpressions(), [*LABELLED, text])
    assert language.unparse(actions_to_tree(language.grammar, actions_of(language, text))) == text


def test_the_forms_combine_in_new_ways_but_only_where_the_labels_put_them():
    language = adapted(InducedSExpressions(), LABELLED)
    actions = actions_of(language, "(and (big q) (near a b) (near b q) (red a))")
    names = [action.constructor for action in actions if isinstance(action, ApplyConstr)]
    assert sum(name.startswith("Form") for name in names) == 5
    for unseen in ("(red x)", "(and (red (big x)) (big x))"):  # as a root, and as a child
        with pytest.raises(ProgramError):
            actions_of(language, unseen)


def test_whatever_the_grammar_allows_reads_back():
    language = adapted(InducedSExpressions(), LABELLED)
    tokens = {"atom": ["x", "1"], "head": ["f", "red"], "string": ["", 'a "b', "\\", "(\n"]}
    for tree in islice(random_tree(language.grammar, random.Random(0), tokens, depth=4), 300):
        text = language.unparse(tree)
        assert language.program(text).text == text


def test_brackets_are_spaced_as_in_the_labels_and_that_does_not_count():
    language = adapted(InducedSExpressions(), ["( f a )", "( g ( h ) )", "(f b)"])
    assert language.program("(f  (h))").text == "( f ( h ) )"
    assert language.same(language.program("(f a)"), InducedSExpressions().program("(f a)"))
    assert not language.same(language.program("(and a b)"), language.program("(and b a)"))


def test_very_many_heads_do_not_make_very_many_forms():
    language = adapted(InducedSExpressions(), [f"(f{n} x)" for n in range(1_000)])
    assert len(language.grammar.constructors) < 210
    assert (
        language.unparse(actions_to_tree(language.grammar, actions_of(language, "(f999 x)")))
        == "(f999 x)"
    )


def test_values_stay_whole_in_an_utterance():
    literals = InducedSExpressions().utterance("O’Brien's -5.5 on 2031-07-30, 9:30. 東京").literals
    assert literals == [
        "O’Brien",
        "'",
        "s",
        "-5.5",
        "on",
        "2031-07-30",
        ",",
        "9:30",
        ".",
        "東",
        "京",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(" * 2_000 + ")" * 2_000, "nested more than 100 deep"),
        ('(say "hello)', "a quote is never closed"),
        ("(f a", "never closed"),
        ("a b", "one S-expression"),
        (f"(f {'a' * 10**6})", "the limit is 10,000"),
    ],
    ids=range(5),
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(ProgramError, match=message):
        InducedSExpressions().program(text)


@given(st.text(' ()"\\a\n', max_size=12))
def test_any_text_is_read_or_cleanly_refused(text):
    language = InducedSExpressions()
    try:
        program = language.program(text)
    except ProgramError:
        return
    assert language.program(program.text).tree == language.parse(text)
