import random
from itertools import islice

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.lambda_calculus import LambdaCalculus
from tests.grammar.trees import random_tree
from tests.helpers import adapted, needs_data

LANGUAGE = LambdaCalculus()


def unordered(form):
    """The form as NLTK reads it, with the arguments of `and` and `or` in no order."""

    def key(node):
        if isinstance(node, str):
            return node
        children = list(map(key, node))
        if node.label() in ("and", "or"):
            children.sort()
        return f"({node.label()} {' '.join(children)})"

    return key(nltk.Tree.fromstring(f"(root {form})"))


@needs_data("atis")
def test_every_atis_form_comes_back_from_its_actions():
    splits = ("atis:train", "atis:dev", "atis:test")
    forms = [record.program for split in splits for record in PairReader(LANGUAGE).records(split)]
    assert len(forms) == 5_373
    for form in forms:
        actions = tree_to_actions(LANGUAGE.grammar, LANGUAGE.parse(form))
        printed = LANGUAGE.unparse(actions_to_tree(LANGUAGE.grammar, actions))
        assert unordered(printed) == unordered(form)


def test_whatever_the_grammar_allows_reads_back():
    tokens = {
        "var": ["$0"],
        "ent": ["ci0", "and"],
        "num": ["9:hr"],
        "pred": ["to"],
        "var_type": "e",
    }
    for tree in islice(random_tree(LANGUAGE.grammar, random.Random(0), tokens, depth=4), 300):
        text = LANGUAGE.unparse(tree)
        assert LANGUAGE.program(text).text == text
        assert sorted(LANGUAGE.parse(text).leaves()) == sorted(tree.leaves())


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("(and (to $0 a) (or (p) (q)))", "( and ( or ( q ) ( p ) ) ( to $0 a ) )", True),
        ("(and (to $0 a) (to $0 b))", "(and (to $0 b) (to $0 a))", False),
        ("(count $0 (p $0))", "(count $1 (p $1))", False),
        ("(p a b)", "(p b a)", False),
    ],
)
def test_accuracy_sorts_connectives_by_head_and_renames_nothing(first, second, same):
    assert LANGUAGE.is_correct(LANGUAGE.program(first), LANGUAGE.program(second)) == same


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(p a", r"'\(' is never closed"),
        ("(p a))", r"'\)' closes nothing"),
        ('(p "a)', "quote is never closed"),
        ("a b", "one S-expression, found 2"),
        ("((p) a)", "followed by a predicate"),
        ("(count $0)", "'count' takes 2"),
        ("(count x (p x))", "'x' is not a valid var"),
        ("(and)", "needs a value"),
        ("(p " * 2_000 + ")" * 2_000, "nested more than 100 deep"),
    ],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(ProgramError, match=message):
        LANGUAGE.program(text)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'(()) "\\=', "lambda", "and", "not", "$0", "e", "1:i"])))
def test_any_text_is_a_program_or_a_program_error(pieces):
    try:
        program = LANGUAGE.program(" ".join(pieces))
    except ProgramError as error:
        assert str(error)
    else:
        assert LANGUAGE.program(program.text).text == program.text


@pytest.mark.parametrize(
    ("link_words", "expected"),
    [(True, "round_trip flight at late_night:pd ci7"), (False, "roundtrip flights at night ci7")],
)
def test_words_are_copied_as_the_names_that_start_like_them(link_words, expected):
    form = "(and (flight $0) (round_trip $0) (during_day $0 late_night:pd))"
    language = adapted(LambdaCalculus(link_words), [form])
    tokens = language.link(language.utterance("roundtrip flights at night ci7").tokens)
    assert [token.literal for token in tokens] == expected.split()
