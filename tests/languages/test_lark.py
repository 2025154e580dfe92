import random
from itertools import islice

import lark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import GrammarError, ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.lark import LarkLanguage, size
from semisup_parsing.languages.tokens import split_value
from semisup_parsing.nn.output import MAX_PRIMITIVE_TYPES
from tests.grammar.trees import random_tree
from tests.helpers import FIXTURES, adapted, needs_data

MAIL = (FIXTURES / "tutorial" / "mail.lark").read_text("utf-8")
COMMON = "\n%import common (INT, CNAME, ESCAPED_STRING, WS)\n%ignore WS\n"
GRAMMARS = {
    "left-recursive": (
        '?start: start "+" p | p\n?p: p "*" a | a\n?a: INT | "(" start ")"' + COMMON,
        ["1 + 2 * (3 + 4) + 5", "7"],
    ),
    "ambiguous": ('start: start "-" start | start start | INT' + COMMON, ["1 - 2 - 3 4"]),
    "beyond LALR": (
        'start: a "x" "y" | b "x" "z"\na: INT\nb: INT' + COMMON,
        ["1 x y", "2 x z"],
    ),
    "hidden by a shift": ('start: a "x"\na: "x"*' + COMMON, ["x", "x x x"]),
    "optional parts": (
        'start: "get" CNAME ["where" INT] ("by" CNAME)? "desc"? _more\n_more: | "!" _more' + COMMON,
        ["get a", "get a where 1 by b desc ! !", "get a desc"],
    ),
    "templates, ranges, aliases": (
        'start: list{INT} -> numbers | "<" CNAME~2..3 ">"\nlist{x}: "[" [x ("," x)*] "]"' + COMMON,
        ["[]", "[1, 2, 3]", "<a b c>"],
    ),
    "a list at the root": ('start: INT | "a" | start INT | start "a"' + COMMON, ["1 a 2"]),
    "a cycle": ("start: a\na: b | INT\nb: a" + COMMON, ["1"]),
    "units": ('start: (INT "px")+' + COMMON, ["10px 2px"]),
    "no spaces": ('start: /[a-z]/+ ("-" /[0-9]+/)?', ["abc-12", "a"]),
    "ignored commas": ('start: NAME NAME "!"?\nNAME: /[a-z]+/\n%ignore ","', ["red,blue", "a,b!"]),
    "ignored lines": ("start: /[a-z]+/+\n%ignore /#.*/\n%ignore /\\n+/", ["a\nbc"]),
    "a flag": ('start: "get" NAME\nNAME: /(?i)[a-z]+/\n%ignore " "', ["get Bob"]),
    "strings": (
        "start: (ESCAPED_STRING | /'(''|[^'])*'/ | \"#\" /[a-z ]+/ \";\")+" + COMMON,
        [r'"a \"b\" \\" "\n" ""', "'it''s' #two words;"],
    ),
}


def through_actions(language, text):
    tree = language.specialised(language.program(text).tree)
    actions = tree_to_actions(language.grammar, tree, split=list)
    return language.unparse(actions_to_tree(language.grammar, actions))


@pytest.mark.parametrize("name", GRAMMARS)
def test_programs_come_back_as_they_were_written(name):
    grammar, texts = GRAMMARS[name]
    language = adapted(LarkLanguage(grammar), texts)
    assert [through_actions(language, text) for text in texts] == texts


@pytest.mark.parametrize("name", GRAMMARS)
def test_whatever_our_grammar_allows_is_accepted_by_lark(name):
    language, oracle = LarkLanguage(GRAMMARS[name][0]), lark.Lark(GRAMMARS[name][0])
    some = ["a", "12", '"x"', "'y'", "b c"]
    tokens = {
        name: list(filter(kind.accepts, some)) for name, kind in language.grammar.primitives.items()
    }
    for tree in islice(random_tree(language.grammar, random.Random(0), tokens, depth=3), 40):
        oracle.parse(language.unparse(tree))


symbols = st.sampled_from(['"a"', '"b"', "x", "y", "INT"])
items = st.tuples(symbols, st.sampled_from(["", "", "?", "*", "+"])).map("".join)
bodies = st.lists(st.lists(items, min_size=1, max_size=3).map(" ".join), max_size=2)


@given(
    bodies, bodies, st.lists(st.lists(st.sampled_from("ab1"), min_size=1, max_size=4), min_size=9)
)
def test_a_random_grammar_has_the_same_programs_as_under_lark(x, y, texts):
    x, y = " | ".join([*x, '"a" y']), " | ".join([*y, "INT"])
    grammar = f"start: x | y x\nx: {x}\ny: {y}{COMMON}"
    oracle, language = lark.Lark(grammar), LarkLanguage(grammar)
    for text in map(" ".join, texts):
        try:
            oracle.parse(text)
        except lark.UnexpectedInput:
            with pytest.raises(ProgramError, match="does not allow"):
                language.program(text)
        else:
            assert through_actions(language, text) == text


def test_optional_clauses_are_chosen_one_by_one_and_shared():
    language = LarkLanguage('start: "get" CNAME ["a" INT] ["b" INT] ["c" INT]' + COMMON)
    last = [
        language.parse(text).children[0].children[-1] for text in ("get x c 1", "get x b 2 c 1")
    ]
    assert last[0] == last[1].children[-1]


def test_a_value_or_an_empty_list_takes_one_action():
    language = LarkLanguage('start: INT | ESCAPED_STRING | CNAME | "(" CNAME start* ")"' + COMMON)
    assert len(tree_to_actions(language.grammar, language.parse("(f 1 a (g))"))) == 1 + 5 + 3
    language = adapted(language, ["(f 2)"])
    tree = language.specialised(language.parse("(f 1 a (g))"))
    assert len(tree_to_actions(language.grammar, tree)) == 1 + 4 + 3  # f is now a keyword
    assert language.parse(language.unparse(tree)) == language.parse("(f 1 a (g))")


@pytest.mark.parametrize(
    ("grammar", "text"),
    [
        ('start: NUMBER "px"\nNUMBER: /[0-9]+(?=px)/', "12px"),
        ('start: "set" /[0-9]+(?=(px|[)]))/ "px" "!"\n%ignore " "', "set 12px !"),
        ('start: /[0-9]+(?= px)/ "px"\n%ignore " "', "12 px"),
        ('start: "pay" "$" /(?<=\\$)[0-9]+/\n%ignore " "', "pay $5"),
        ('start: /.+?(?=;)/ ";"', "a b;"),
        ("start: /(a|b)+/ /([0-9])x\\1/", "ab1x1"),
        ("start: /(?P<n>a)+/ /(?P<n>b)+/", "aab"),
    ],
)
def test_a_pattern_may_look_around_it_and_refer_to_its_groups(grammar, text):
    lark.Lark(grammar).parse(text)
    assert through_actions(adapted(LarkLanguage(grammar), [text]), text) == text


def test_spaces_and_case_follow_the_labelled_programs_and_do_not_count():
    grammar = 'start: "select"i CNAME "(" INT ("," INT)* ")"' + COMMON
    language = adapted(LarkLanguage(grammar), ["SELECT f(1, 2)", "SELECT g(3)", "select h( 4)"])
    program = language.program("select  k (1 ,2,3 )")
    assert program.text == "SELECT k(1, 2, 3)"
    assert language.same(program, LarkLanguage(grammar).program("Select k(1,2,3)"))
    assert not language.same(program, language.program("select K(1,2,3)"))


def test_patterns_limit_the_tokens_and_keep_values_whole():
    language = LarkLanguage(MAIL)
    words = language.utterance("to a.b@example.org, before 2031-07-30. 1-2").literals
    assert words == ["to", "a.b@example.org", ",", "before", "2031-07-30", ".", "1", "-", "2"]
    assert list(filter(language.primitives["token_DATE"].accepts, words)) == ["2031-07-30"]
    assert list(filter(language.primitives["token_INT"].accepts, words)) == ["1", "2"]


def test_names_with_punctuation_are_copied_whole():
    literals = LarkLanguage(MAIL).utterance("from R.E.M. or AC/DC, Ed D’Arby or a/b").literals
    assert literals == ["from", "R.E.M.", "or", "AC/DC", ",", "Ed", "D’Arby", "or", "a", "/", "b"]
    assert split_value("Ed D’Arby", literals) == ["Ed", " ", "D’Arby"]


def test_a_value_does_not_swallow_the_full_stop():
    literals = LarkLanguage(r"start: /\S+/").utterance("open a.txt, then b-c.").literals
    assert literals == ["open", "a.txt", ",", "then", "b-c", "."]


def test_a_tree_that_would_be_read_as_nothing_has_no_text():
    language = LarkLanguage("start: /[0-9]+/ /[0-9]/")
    tree = next(
        random_tree(language.grammar, random.Random(0), dict.fromkeys(language.primitives, "1"), 3)
    )
    with pytest.raises(ProgramError):
        language.unparse(tree)


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("start: A\n%declare A", "line 2 of the Lark grammar: `%declare` is not supported"),
        ("start: a\n%import .other.a", "line 2 of the Lark grammar: `%import` of a file"),
        ("my.lark", "importstr 'my.lark'"),
        ("start: (", "cannot be read: Unclosed parenthesis|cannot be read: .*line 1"),
        ("start: other", "'other' used but not defined"),
        ('program: "a"', "start"),
        ("", "start"),
        ("start: /(/", "cannot be read"),
        ("start: /a*/", "zero-width"),
        ('start: "a" | loop\nloop: "(" loop ")"', "no finite text matches the Lark rule loop"),
    ],
)
def test_a_grammar_that_cannot_serve_is_refused_by_name(grammar, message):
    with pytest.raises(GrammarError, match=message):
        LarkLanguage(grammar)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("left-recursive", "1 + + 2", "does not allow '\\+ 2', at character 5"),
        ("left-recursive", "1 +", "to end where it does; it expects '.' or INT"),
        ("left-recursive", "(" * 2_000 + "1" + ")" * 2_000, "nested too deeply"),
        ("strings", '"open', "does not allow"),
        ("beyond LALR", "1 " * 400, "the limit for Earley is 300"),
    ],
)
def test_errors_name_their_cause(name, text, message):
    with pytest.raises(ProgramError, match=message):
        LarkLanguage(GRAMMARS[name][0]).program(text)


@needs_data("atis")
def test_every_atis_form_comes_back_from_its_actions():
    language = LarkLanguage((FIXTURES / "lark" / "logical_forms.lark").read_text("utf-8"))
    forms = [record.program for record in PairReader(language).records("atis:dev")]
    language = adapted(language, forms)
    assert [through_actions(language, form) for form in forms] == forms


@pytest.mark.parametrize(
    "grammar",
    [
        'start: "go" ' + " ".join(f'"{letter}"?' for letter in "abcdefghijklmnopqrstuv"),
        'start: ("a" | "b" | "c")~30',
        "start: (" + " ".join(f'["{letter}"]' for letter in "abcdefghijklmnopqrstuv") + ' "z")+',
        'start: t{"a"}\nt{x}: x | t{u{x}}\nu{x}: x x',
    ],
)
def test_a_grammar_with_too_many_alternatives_is_refused_before_it_is_expanded(grammar):
    with pytest.raises(GrammarError, match="more than 2,000 alternatives"):
        LarkLanguage(grammar)


@pytest.mark.parametrize("name", GRAMMARS)
def test_alternatives_are_counted_as_lark_expands_them(name, monkeypatch):
    grammar = GRAMMARS[name][0]
    count = len(lark.Lark(grammar).rules)
    monkeypatch.setattr(size, "MAX_ALTERNATIVES", count)
    LarkLanguage(grammar)
    monkeypatch.setattr(size, "MAX_ALTERNATIVES", count - 1)
    with pytest.raises(GrammarError, match="alternatives"):
        LarkLanguage(grammar)


def test_a_grammar_has_no_more_patterns_than_the_decoder_takes():
    def grammar(count):
        return "start: " + " | ".join(f"/k{number}x[0-9]+/" for number in range(count))

    assert len(LarkLanguage(grammar(62)).grammar.primitives) == MAX_PRIMITIVE_TYPES
    with pytest.raises(GrammarError, match="has 63 patterns.*the limit is 62"):
        LarkLanguage(grammar(63))


def test_an_ignored_separator_does_not_count_in_accuracy():
    grammar, texts = GRAMMARS["ignored commas"]
    fitted = adapted(LarkLanguage(grammar), texts)
    assert fitted.same(fitted.program("a,b!"), LarkLanguage(grammar).program("a,,b,!"))
