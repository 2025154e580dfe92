from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.linkers.durations import Durations
from tests.linkers.helpers import found, taught, values

IN_MINUTES = taught(Durations(), ("for two hours", "120"), ("half an hour", "30"))
IN_SECONDS = taught(Durations(), ("for 2 min", "120"), ("an hour", "3600"))


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("2 hours", "120"),
        ("2hrs", "120"),
        ("1.5h", "90"),
        ("5m", "5"),
        ("Forty-five MINS", "45"),
        ("a 3-hour", "180"),
        ("an hour and a half", "90"),
        ("two and a half hours", "150"),
        ("half an hour", "30"),
        ("a quarter of an hour", "15"),
        ("1 hour and 30 min", "90"),
        ("a day, 2 hours and 30 seconds", "1560.5"),
        ("1,800 seconds", "30"),
    ],
)
def test_a_duration_as_people_type_it(typed, wanted):
    stretch = typed.removeprefix("a ") if "-hour" in typed else typed
    assert found(IN_MINUTES, f"block {typed}, please") == {(stretch, wanted)}


@pytest.mark.parametrize("text", ["3 hats", "the hours", "the 3rd day", "10 seconds", "at 3pm"])
def test_it_finds_no_other_numbers_and_none_that_the_unit_cannot_hold(text):
    assert not values(IN_MINUTES, text)


def test_two_durations_stay_apart():
    assert values(IN_MINUTES, "20 minutes and 2 hours, or 1 hour then 5 min") == {
        "20",
        "120",
        "60",
        "5",
    }


@given(st.integers(1, 400), st.integers(1, 23), st.integers(1, 59))
def test_it_adds_up_as_timedelta_does(days, hours, seconds):
    wanted = timedelta(days=days, hours=hours, seconds=seconds) // timedelta(seconds=1)
    assert values(IN_SECONDS, f"{days} days {hours}h and {seconds} sec") == {str(wanted)}


def test_units_are_read_in_the_language_of_the_labels():
    labels = [(f"stelle mir bitte den Wecker auf {n} Stunden ein", str(60 * n)) for n in (2, 3, 4)]
    assert values(taught(Durations(), *labels), "zwei Stunden und 5 Minuten") == {"125"}


def test_it_finds_nothing_where_the_labels_convert_nothing():
    linker = taught(Durations(), ("2 hours", "2"), ("five hours", "5"), ("an hour", "1"))
    assert not values(linker, "3 hours")
