from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.errors import InputError
from semisup_parsing.linkers.dates import Dates
from tests.linkers.helpers import found, swapped, taught, values

DATES = Dates(today="2026-03-04")  # a Wednesday
_LABELS = {
    "en": "show me all of the books that he has",
    "de": "zeige mir alle Bücher, die nicht von ihm sind",
    "es": "muéstrame todos los libros que no son suyos",
    "fr": "montre-moi tous les livres qui ne sont pas à lui",
    "ru": "покажи мне все книги, которые он не читал",
    "zh": "我们的书在哪里",
}
_SPEAKERS = {locale: taught(DATES, (label,)) for locale, label in _LABELS.items()}


@pytest.mark.parametrize(
    ("phrase", "days"),
    [
        ("2028-02-24", "2028-02-24"),
        ("July 6th, 2029", "2029-07-06"),
        ("the 3rd of March 2031", "2031-03-03"),
        ("the twenty-first of May", "2026-05-21"),
        ("26 oct 2030", "2030-10-26"),
        ("5-Jan-99", "1999-01-05"),
        ("3/4/2026", "2026-03-04"),
        ("13/4/26", "2026-04-13"),
        ("yesterday", "2026-03-03"),
        ("next Friday", "2026-03-06"),
        ("Monday", "2026-03-09"),
        ("3 days ago", "2026-03-01"),
        ("two weeks ago", "2026-02-18"),
        ("last week", "2026-02-23 2026-03-01"),
        ("last month", "2026-02-01 2026-02-28"),
        ("Feb 2028", "2028-02-01 2028-02-29"),
        ("2029", "2029-01-01 2029-12-31"),
    ],
)
def test_a_date_has_one_stretch(phrase, days):
    assert found(DATES, f"lent {phrase}?") == {(phrase, day) for day in days.split()}


def test_kinds():
    kinds = [mention.kind[1] for mention in DATES.mentions("from May 2020 until today")]
    assert kinds == ["first", "last", "day"]


@pytest.mark.parametrize("text", ["may I", "31 Feb 2020", "$2000", "1,2000", "2000.5", "we sat"])
def test_what_is_no_date(text):
    assert not DATES.mentions(text)


@pytest.mark.parametrize("text", ["from 3rd to 7th May 2020", "3 May to 7 May 2020"])
def test_the_ends_of_a_range_share_what_is_said_once(text):
    assert values(DATES, text) == {"2020-05-03", "2020-05-07"}


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        (("on 1/2/2020", "2020-02-01"), "3/4/2026", {"2026-04-03"}),
        (("on 1/2/2020", "2020-01-02"), "3/4/2026", {"2026-03-04"}),
        (("on 25/2/2020", "2020-02-25"), "3/4/2026", {"2026-04-03"}),
        (("on 5 May 2020", "05.05.2020"), "2026-04-04", {"04.04.2026"}),
        (("on 5 June 2020", "20200605"), "yesterday", {"20260303"}),
        (("on 25/02/2020", "25/02/2020"), "3/4/2026, 1 May 2020", {"03/04/2026", "01/05/2020"}),
        (("in May 2020", "2020-05"), "next month", {"2026-04", "2026-04-01", "2026-04-30"}),
        (
            ("until 5 June 2020", "2020-06-05 23:59:59"),
            "today",
            {"2026-03-04 00:00:00", "2026-03-04 23:59:59"},
        ),
    ],
)
def test_dates_are_read_and_written_as_in_the_labels(label, text, expected):
    assert values(taught(DATES, label), text) == expected


@pytest.mark.parametrize("locale", _LABELS)
@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["medium", "long"]))
def test_what_cldr_writes_is_read(locale, day, length):
    assert values(_SPEAKERS[locale], format_date(day, length, locale)) == {day.isoformat()}


@pytest.mark.parametrize(
    ("locale", "text"),
    [("de", "vor 3 Tagen"), ("es", "hace tres días"), ("ru", "3 дня назад"), ("zh", "3天前借的")],
)
def test_relative_dates_in_other_languages(locale, text):
    assert values(_SPEAKERS[locale], text) == {"2026-03-01"}


def test_today():
    before = date.today()
    assert values(Dates(), "today") <= {before.isoformat(), date.today().isoformat()}
    with pytest.raises(InputError, match="2026-03-04"):
        Dates(today="soon")


@pytest.mark.parametrize("locale", _LABELS)
def test_swaps_keep_precision_and_order(locale):
    leaves = ["2020-03-05", "2020-04-09", "2028-02-01", "2028-02-29", "2019-12-31"]
    pairs = swapped(_SPEAKERS[locale], "2020-03-05; 2020-04-09; 2028-02; 2019", leaves)
    for _, (start, end, first, last, new_year_s_eve) in pairs:
        assert start < end and first[:7] == last[:7] and first[8:] == "01" and last[8:] >= "28"
        assert new_year_s_eve.endswith("12-31")
    assert len({new for new, _ in pairs}) > 30
