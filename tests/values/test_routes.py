import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.nn.reading import Reading
from semisup_parsing.nn.trail import Found
from tests.values.build import span_parser, written_for

SEXPRESSION = {"type": "sexpression"}
PLAY = [("play Blue Train now", '(play "Blue Train")'), ("put on Help", '(play "Help")')]


@pytest.fixture(scope="module")
def player():
    return span_parser(PLAY, SEXPRESSION)[0]


@pytest.mark.parametrize(
    "value",
    [
        "Zoë's  Room",
        "rock-'n'-roll",
        "St. Louis, MO",
        "東京の夜",
        "น้ำตา",
        "नमस्ते दुनिया",
        "Cafe\u0301 (live)",
    ],
)
def test_a_value_is_one_action_and_keeps_its_characters(player, value):
    text = f"play {value} now"
    program, (found,) = written_for(player, text, f'(play "{value}")')
    assert program == f'(play "{value}")'
    assert found.value == text[found.start : found.end] == value
    pair = player.language.utterance(text), player.language.program(program)
    assert len(player.derive(*pair)) == 3  # the form, the string and its text


@given(st.lists(st.sampled_from(["Lisbon", "new", "York", "é", "5", ","]), min_size=1, max_size=5))
def test_a_value_is_always_a_stretch_of_the_utterance(player, words):
    text = " ".join(words)
    (beam,) = player.parse([player.language.utterance(text)], beam_size=30)
    assert {value for each in beam for value in list(each.program.tree.leaves())[1:]} <= {
        " ".join(words[start:end]) for end in range(6) for start in range(end)
    }


@pytest.mark.parametrize(
    ("spell", "expected"),
    [
        (str.lower, '"new york"'),
        (str.upper, '"NEW YORK"'),
        (lambda x: x.lower().replace(" ", "_"), "new_york"),
    ],
)
def test_values_are_respelled_as_the_labels_respell_them(spell, expected):
    quote = '"' * expected.startswith('"')
    pairs = [(f"fly to {x}", f"(fly {quote}{spell(x)}{quote})") for x in ("San José", "Cape Town")]
    parser, _ = span_parser(pairs, SEXPRESSION)
    assert written_for(parser, "fly to New York", f"(fly {expected})")[0] == f"(fly {expected})"


def test_only_a_value_that_labels_write_unsaid_can_be_written_unsaid():
    parser, _ = span_parser([*PLAY, ("play my song", '(play "Yesterday")')], SEXPRESSION)
    assert written_for(parser, "play it", '(play "Yesterday")')[0]
    assert not written_for(parser, "play it", '(play "Help")')[0]


def test_numbers_and_dates_are_read_for_any_language():
    pairs = [
        ("pay 5 on 2 May 2030", "(pay 5 2030-05-02)"),
        ("pay ten on 2031-01-03", "(pay 10 2031-01-03)"),
    ]
    parser, _ = span_parser(pairs, {**SEXPRESSION, "today": "2030-03-01"})
    program, values = written_for(parser, "pay 1,250,000 yesterday", "(pay 1250000 2030-02-28)")
    assert program and values == [("1250000", 4, 13), ("2030-02-28", 14, 23)]


def test_a_time_gives_its_hour_and_minute_and_may_say_one_number_twice():
    pairs = [("wake me at 3pm", "alarm(15, 0)"), ("half past six pm", "alarm(18, 30)")]
    parser, _ = span_parser(pairs, {"type": "python"})
    program, values = written_for(parser, "at quarter to nine pm", "alarm(20, 45)")
    assert program and values == [("20", 3, 21), ("45", 3, 21)]
    offer = parser._offer(parser.language.utterance("at midnight"))
    assert [offer.repeats(["0"] * count) for count in (2, 3)] == [0, 1]


def test_a_value_of_several_parts_is_spelled_around_its_span():
    query = "SELECT a FROM b WHERE c LIKE '%{}%'"
    parser, _ = span_parser([("with Sea in it", query.format("Sea"))], {"type": "sql"})
    program, values = written_for(parser, "with Old Man in it", query.format("Old Man"))
    assert program == query.format("Old Man") and values == [("%Old Man%", 5, 12)]


@pytest.mark.parametrize("is_usual", [False, True])
def test_a_value_is_not_copied_more_often_than_it_is_said_unless_labels_do_so(is_usual):
    pairs = [("ham and egg", '(dish "ham" "egg")'), ("egg on egg", '(dish "egg" "egg")')]
    pairs += [("ham", '(dish "ham")')]
    pairs += [("double ham", '(dish "ham" "ham")')] * is_usual
    parser, _ = span_parser(pairs, {"type": "sexpression"})
    programs = ['(dish "rice" "rice")', '(dish "rice")']

    def best_for(text):
        utterance, reading = parser.language.utterance(text), Reading(*numpy.zeros((3, 0)))
        found = [
            Found(score, parser.derive(utterance, parser.language.program(each)), reading)
            for score, each in zip((-0.5, -2.0), programs, strict=True)
        ]
        return parser._distinct_programs(parser._offer(utterance), found, 2)[0].program.text

    assert best_for("just rice") == programs[0 if is_usual else 1]
    assert best_for("rice with rice") == programs[0]
