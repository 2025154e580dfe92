from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.times import Times
from tests.linkers.helpers import found, swapped, taught, values


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("3pm", "15:00"),
        ("3 P.M.", "15:00"),
        ("3.30pm", "15:30"),
        ("09:05", "09:05"),
        ("18:45:10", "18:45"),
        ("12am", "00:00"),
        ("12:15 pm", "12:15"),
        ("noon", "12:00"),
        ("12 midnight", "00:00"),
        ("quarter to midnight", "23:45"),
        ("half past seven in the evening", "19:30"),
        ("seven forty-five am", "07:45"),
        ("eleven at night", "23:00"),
        ("1 at night", "01:00"),
        ("8 tonight", "20:00"),
        ("15h30", "15:30"),
        ("9 Uhr", "09:00"),
        ("3:30", "03:30 15:30"),
        ("five o'clock", "05:00 17:00"),
    ],
)
def test_a_time_as_people_type_it(typed, wanted):
    assert found(Times(), f"wake me {typed}, please") == {(typed, each) for each in wanted.split()}


@pytest.mark.parametrize(
    "text", ["3 books", "$4.50", "25:00", "at 1,250", "by 3/4/2026", "5 amps", "at 2026", "one"]
)
def test_other_numbers_are_no_times(text):
    assert not values(Times(), text)


@pytest.mark.parametrize("text", ["from 2 to 4pm", "2-4pm", "between 2 and 4 pm"])
def test_a_bare_hour_may_be_in_either_half_of_the_day_and_is_not_swapped(text):
    assert values(Times(), text) == {"02:00", "14:00", "16:00"}
    assert {new for new, _ in swapped(Times(), text, ["14:00", "16:00"])} == {text}


@given(st.times(), st.sampled_from(["%H:%M", "%I:%M %p", "%I:%M%p", "%Hh%M"]))
def test_it_reads_what_strftime_writes(time, format):
    exact = [each.value for each in Times().mentions(time.strftime(format)) if each.is_exact]
    assert exact == [time.strftime("%H:%M")]


@pytest.mark.parametrize(
    ("labelled", "wanted"),
    [("09:00", "16:30"), ("09:00:00", "16:30:00"), ("900", "1630"), ("9:00 AM", "4:30 PM")],
)
def test_the_labels_decide_the_format(labelled, wanted):
    assert values(taught(Times(), ("open at 9am", labelled)), "half past four pm") == {wanted}


def test_where_programs_hold_times_as_typed_it_finds_none():
    linker = taught(Times(), ("at 10:30", "10:30"), ("at 5 pm", "5 pm"), ("by 6:15 pm", "6:15 PM"))
    assert not values(linker, "at 3pm")


def test_swaps_vary_the_time_and_how_it_is_typed():
    pairs = swapped(Times(), "open at 9am", ["09:00"])
    assert len({value for _, (value,) in pairs}) > 20
    assert all(datetime.strptime(value, "%H:%M") for _, (value,) in pairs)
    assert {text[-1].isdigit() for text, _ in pairs} == {True, False}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("tomorrow at 3pm", {("tomorrow at 3pm", "2026-03-05T15:00")}),
        ("09:15 on 6 July 2029", {("09:15 on 6 July 2029", "2029-07-06T09:15")}),
        ("May 5 10am", {("May 5 10am", "2026-05-05T10:00")}),
        ("5 May 15:30", {("5 May 15:30", "2026-05-05T15:30")}),
        ("call at noon", {("noon", "2026-03-04T12:00")}),
        (
            "yesterday, from 2pm until 4pm",
            {("2pm", "2026-03-03T14:00"), ("4pm", "2026-03-03T16:00")},
        ),
        (
            "from 3 May 9pm until 4 May 7am",
            {("3 May 9pm", "2026-05-03T21:00"), ("4 May 7am", "2026-05-04T07:00")},
        ),
    ],
)
def test_a_time_goes_with_its_day_where_the_labels_join_them(text, wanted):
    linker = taught(Dates("2026-03-04"), ("on 3 May 2020 at 8pm", "2020-05-03T20:00"))
    moments = [each for each in linker.mentions(text) if "moment" in each.kind and each.is_exact]
    assert {(text[each.start : each.end], each.value) for each in moments} == wanted
    assert not any("T" in value for value in values(Dates("2026-03-04"), text))
