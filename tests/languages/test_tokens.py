import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from semisup_parsing.languages import tokens
from semisup_parsing.languages.tokens import (
    Shape,
    join_value,
    split_value,
    token_spans,
    tokenize,
    word_spans,
)


@pytest.mark.parametrize(
    ("text", "literals"),
    [
        (
            "call self.my_list, 1.5 times.",
            ["call", "self", ".", "my_list", ",", "1.5", "times", "."],
        ),
        ("join with ', ' or '%s'", ["join", "with", ", ", "or", "%s"]),
        ("""say "it's 'so'" now""", ["say", "it's 'so'", "now"]),
        ("the users' list isn't 'can't'", ["the", "users", "'", "list", "isn", "'", "t", "can't"]),
        ("'' and '''a 'b' c''' and r'x'", ["", "and", "a 'b' c", "and", "x"]),
        ("find “São Paulo” or ‘O’Neil’", ["find", "São Paulo", "or", "O’Neil"]),
        ("an 'unclosed quote", ["an", "'", "unclosed", "quote"]),
        ("x += y ** 2", ["x", "+=", "y", "**", "2"]),
        ("नमस्ते 打印'你好'", ["नमस्ते", "打", "印", "你好"]),
    ],
)
def test_literals(text, literals):
    assert [token.literal for token in tokenize(text)] == literals


def test_shapes():
    tokens = tokenize("word my_list __init__ Name CamelCase MAX_SIZE 12 0.5 'a b' ,")
    assert [token.shape for token in tokens] == list(Shape)


texts = st.text(st.sampled_from("ab1 .'\"\\“”_\n好") | st.characters(), max_size=30)


@given(texts)
def test_no_character_is_lost(text):
    assert "".join("".join(token.text for token in tokenize(text)).split()) == "".join(text.split())


@given(texts, texts)
def test_the_tokens_of_a_value_spell_it(value, other):
    literals = [token.literal for token in tokenize(f"{other} {value}")]
    assert "".join(split_value(value, literals)) == value


def test_a_value_is_split_only_if_that_makes_it_copyable():
    assert split_value("New York", ["New York", "New", "York"]) == ["New York"]
    assert split_value("New York", ["in", "New", "York"]) == ["New", " ", "York"]
    assert split_value("utf-8", ["encode", "it"]) == ["utf-8"]


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["Jean", " ", "-", "Luc"], "Jean-Luc"),
        (["São", "Paulo"], "São  Paulo"),
        (["東", " ", "京"], "東京"),
        (["Luc", "São"], "LucSão"),
        (["Jean", " "], "Jean "),
    ],
)
def test_a_stretch_of_the_utterance_keeps_its_own_spaces(pieces, expected):
    assert join_value(pieces, "Jean-Luc in São  Paulo or 東京") == expected


_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("'\" 1.r\n\0\x1c\xa0=\\打"))


@settings(max_examples=300)
@given(_TEXT)
def test_spacy_gives_what_one_pass_of_the_rules_gives(text):
    rules = rf"{tokens._QUOTED}|{tokens._WORD}|{tokens._OPERATOR}|\S"
    expected = [match.span() for match in regex.finditer(rules, text, tokens._FLAGS)]
    assert token_spans(text) == expected
    assert [token.text for token in tokenize(text)] == [text[slice(*span)] for span in expected]


def test_words_are_found_inside_quotes():
    text = "say 'New York'!"
    words = [text[start:end] for start, end in word_spans(text)]
    assert words == ["say", "'", "New", "York", "'", "!"]


def test_the_tokenizer_forgets_words(monkeypatch):
    monkeypatch.setattr(tokens, "_MOST_REMEMBERED_CHARACTERS", 1_000)
    for number in range(2_000):
        tokenize(f"word{number}")
    assert len(tokens._SPLITTER._tokenizer.vocab) < 300
