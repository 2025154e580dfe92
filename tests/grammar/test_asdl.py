import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar import Cardinality, Field, GrammarTables, Primitive, parse_asdl

PRIMITIVES = {"name": Primitive("a"), "text": Primitive("a", multi_token=True)}


def test_fields_cardinalities_comments_and_included_types():
    grammar = parse_asdl(
        """
        -- a comment = Not(a rule)
        expr = atom | Call(expr function, expr* arguments, name? label, atom+ tags)
        atom = Nil | expr  -- the two types include each other
        atom = Name(name id)
        """,
        PRIMITIVES,
    )
    assert grammar.root.type == "expr"
    assert [each.name for each in grammar.composites["expr"]] == ["Call", "Nil", "Name"]
    assert grammar.constructors["Call"].fields == (
        Field("function", "expr"),
        Field("arguments", "expr", Cardinality.ZERO_OR_MORE),
        Field("label", "name", Cardinality.OPTIONAL),
        Field("tags", "atom", Cardinality.ONE_OR_MORE),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected a type, found the end"),
        ("a = A\nb = B(name)", r"line 2: expected a field's name, found '\)'"),
        ("a = A(name x", "expected '\\)', found the end"),
        ("a = A(nmae x)", "'x' of 'A' has the undefined type 'nmae'"),
        ("a = A | b", "'a' includes 'b', which has no rule"),
        ("a = A\nb = A", "'A' is defined twice"),
        ("name = A", "'name' is a primitive type"),
        ("a = A(text* many)", "multi-token type"),
        ("a = A | B(b inner)\nb = Loop(b again)", "no finite tree has the type 'b'"),
        ("a = a", "no finite tree has the type 'a'"),
    ],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(GrammarError, match=message):
        GrammarTables(parse_asdl(text, PRIMITIVES))


PIECES = ["a =", "b =", "A", "B(", "C(", "|", "a", "b", "name", "text", " x", ")", ",", *"?*+\n"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map(" ".join))
def test_any_text_gives_a_grammar_or_a_grammar_error(text):
    try:
        tables = GrammarTables(parse_asdl(f"a = {text}", PRIMITIVES))
    except GrammarError as error:
        assert str(error)
    else:
        assert tables.steps_to_close[tables.root] >= 1
