import pickle
import random
import sqlite3
from itertools import islice

import pytest

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import tree_to_actions
from semisup_parsing.languages.induced_sexpressions import InducedSExpressions
from semisup_parsing.languages.lark import LarkLanguage
from semisup_parsing.languages.sql import Sql
from tests.grammar.trees import random_tree
from tests.helpers import FIXTURES, adapted

LABELS = ['(find (city "Oslo") (stars 3))', '(count (city "Lima"))', '(find (city "Rome"))'] * 10


def allows(language, text):
    try:
        return bool(tree_to_actions(language.grammar, language.specialised(language.parse(text))))
    except ProgramError:
        return False


def test_a_fitted_language_is_a_frozen_copy_that_can_be_pickled(tmp_path):
    with sqlite3.connect(tmp_path / "a.db") as connection:
        connection.execute("CREATE TABLE town (name)")
    connection.close()
    mail = LarkLanguage((FIXTURES / "tutorial" / "mail.lark").read_text())
    for language, text in [
        (InducedSExpressions(), LABELS[0]),
        (mail, "when size < 5 then delete"),
        (Sql(str(tmp_path / "a.db")), "SELECT name FROM town"),
    ]:
        before, fitted = dict(vars(language)), adapted(language, [text])
        assert language.facts is None and before.get("asdl") == vars(language).get("asdl")
        with pytest.raises(AttributeError, match="immutable"):
            fitted.asdl = ""
        copy = pickle.loads(pickle.dumps(fitted))
        assert (copy.asdl, copy.linkers.keys()) == (fitted.asdl, fitted.linkers.keys())
        assert allows(copy, text) and copy.runs(copy.program(text))


def test_only_the_roots_and_children_of_the_labels_are_allowed():
    language = adapted(InducedSExpressions(), LABELS)
    assert allows(language, '(find (stars 5) (city "Pisa") (stars 4))')
    for text in [
        "()",
        '""',
        "Oslo",
        '(city "Oslo")',
        "(find)",
        "(count (stars 3))",
        "(find (city 3))",
    ]:
        assert not allows(language, text)
    tokens = {"atom": ["x"], "head": ["f"], "string": ["a"]}
    trees = islice(random_tree(language.grammar, random.Random(0), tokens, depth=4), 100)
    assert {language.unparse(tree).split()[0] for tree in trees} == {"(find", "(count"}


def test_a_rare_form_also_takes_the_children_of_forms_like_it():
    language = adapted(InducedSExpressions(), [*LABELS, '(book (city "Oslo"))'])
    assert allows(language, '(book (city "Pisa") (stars 4))')
    assert not allows(language, '(book (find (city "Pisa")))')


@pytest.mark.parametrize(
    ("unordered", "outer", "inner"), [(False, 0, 0), (["and"], 1, 0), (True, 1, 1)]
)
def test_the_order_counts_except_under_unordered_heads(unordered, outer, inner):
    language = InducedSExpressions(unordered)
    first, swapped, turned = map(
        language.program, ["(and (< a b) c)", "(and c (< a b))", "(and (< b a) c)"]
    )
    assert (language.same(first, swapped), language.same(first, turned)) == (outer, inner)
