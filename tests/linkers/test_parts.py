import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.linkers.parts import Parts
from tests.linkers.helpers import taught

OF_TIMES = [("wake me at 3pm", "15", "0"), ("at half past six pm", "18", "30")]
OF_DATES = [("on 3 May 2020", "2020", "5", "3"), ("July 9th, 2021", "2021", "7", "9")]
TAUGHT = taught(Parts("2026-03-04"), *OF_TIMES, *OF_DATES)


def parts(linker, text):
    return {each.part: int(each.value) for each in linker.mentions(text) if each.is_exact}


@given(st.datetimes().filter(lambda at: 1900 < at.year < 2100))
def test_it_reads_what_strftime_writes(at):
    wanted = {part: getattr(at, part) for part in ("year", "month", "day", "hour", "minute")}
    assert parts(TAUGHT, at.strftime("%d %B %Y at %I:%M %p")) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("tomorrow", {"year": 2026, "month": 3, "day": 5}),
        ("last month", {"year": 2026, "month": 2}),
        ("last year", {"year": 2025}),
        ("last week", {}),
        ("quarter to midnight", {"hour": 23, "minute": 45}),
    ],
)
def test_it_gives_only_the_parts_that_are_meant(text, wanted):
    assert parts(TAUGHT, text) == wanted


def test_the_labels_decide_which_parts_there_are_and_their_padding():
    linker = taught(Parts(), ("sales in May 2020", "05"), ("and in July 2021", "07"))
    assert [each.value for each in linker.mentions("3 June 2022 at 4pm")] == ["06"]


@pytest.mark.parametrize(
    "labels",
    [
        [("on 3 May 2020", "2020-05-03"), ("at 3pm", "15:00"), ("at 4pm", "16:00")],
        [("top five of May 2020", "5", "2020"), ("top 7 of July 2021", "7", "2021")],
        [("the best of January 2020", "1"), ("at 3pm", "0"), ("in May 2020", "5")],
    ],
)
def test_it_finds_nothing_where_the_labels_have_parts_only_by_chance(labels):
    assert not taught(Parts(), *labels).mentions("3 June 2022 at 4pm")
