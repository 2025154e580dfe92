from decimal import Decimal
from random import Random

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.linkers.number_words import spellings
from semisup_parsing.linkers.numbers import Numbers
from tests.linkers.helpers import found, swapped, taught, values

_GERMAN = ("zeige mir alle Bücher, die nicht von ihm sind",)


@pytest.mark.parametrize(
    ("phrase", "value"),
    [
        ("1,250,000", "1250000"),
        ("1.250.000", "1250000"),
        ("1 250 000", "1250000"),
        ("12,50,000", "1250000"),
        ("1,250.75", "1250.75"),
        ("2k", "2000"),
        ("2.5K", "2500"),
        ("1.2 million", "1200000"),
        ("two point five million", "2500000"),
        ("half a million", "500000"),
        ("Twenty-five", "25"),
        ("twenty five", "25"),
        ("one hundred and twenty", "120"),
        ("a dozen", "12"),
        ("two dozen", "24"),
        ("$4.50", "4.5"),
        (".5", "0.5"),
        ("3rd", "3"),
        ("third", "3"),
        ("10%", "10"),
        ("2.5km", "2.5"),
        ("٤٢", "42"),
    ],
)
def test_a_number_has_one_mention(phrase, value):
    assert found(Numbers(), f"more than {phrase}, please") == {(phrase, value)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("below -3", {"-3", "3"}),
        ("below minus three", {"-3", "3"}),
        ("5-10", {"5", "10"}),
        ("1996 -2010", {"1996", "2010"}),
        ("between one hundred and two hundred", {"100", "200"}),
        ("5m", {"5", "5000000"}),
        ("rooms 1,2,3", {"1", "2", "3"}),
        ("agent 007", {"7", "007"}),
        ("utf8 on 2020-01-02, oh", set()),
    ],
)
def test_readings(text, expected):
    assert values(Numbers(), text) == expected


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        (("over 2.500", "2500"), "1.250 or 4,5", {"1250", "4.5"}),
        (("over 2.500", "2.5"), "1.250", {"1.25"}),
        (("costs $3.20", "3.20"), "$4.50", {"4.50"}),
        (("costs 3", "3.0"), "twenty", {"20", "20.0"}),
        (("over 5%", "0.05"), "10%", {"0.1"}),
        (_GERMAN, "fünfundzwanzig, 1.250 oder 1,5 Mio", {"25", "1250", "1500000"}),
        (("покажи мне все книги, которые он не читал",), "сто двадцать пять тысяч", {"125000"}),
        (("我们的书在哪里",), "超过二十五本或3万本", {"25", "30000"}),
    ],
)
def test_numbers_are_read_as_in_the_labels(label, text, expected):
    assert values(taught(Numbers(), label), text) == expected


@given(st.integers(0, 10**9))
def test_what_cldr_writes_is_read(number):
    for locale, linker in (("en", Numbers()), ("de", taught(Numbers(), _GERMAN))):
        assert values(linker, format_decimal(number, locale=locale)) == {str(number)}
    assert values(Numbers(), spellings(number, "en")[0]) == {str(number)}


def test_swaps_are_alike():
    text = "the third over $4.50 or 25,000 in 1996, by 10% or -30"
    pairs = swapped(Numbers(), text, ["3", "4.5", "25000", "1996", "10", "-30"])
    for new, leaves in pairs:
        rank, price, size, year, share, debt = map(Decimal, leaves)
        assert rank < 20 and price < 15 and 8_000 <= size < 80_000 and share < 100 and debt < 0
        assert 1900 < year < 2030 and f"in {year}," in new
    assert len({new for new, _ in pairs}) > 50
    assert any("thousand" in new for new, _ in pairs) and any("k in" in new for new, _ in pairs)


def test_swaps_are_read_back_in_another_language():
    pairs = swapped(taught(Numbers(), _GERMAN), "von 2.500 bis 2.500 oder 1,5", ["2500", "1.5"])
    assert len({leaves[0] for _, leaves in pairs}) > 10


@pytest.mark.parametrize(
    "text", ["9" * 24, "9" * 5_000, "2" + " million" * 2_000, "0" + " k" * 2_000], ids=len
)
def test_huge_numbers_do_no_harm(text):
    mentions = list(Numbers().mentions(text))[:3]
    for seed in range(5):
        assert Numbers().swap(mentions, Random(seed)).keys() <= set(mentions)


def test_turkish_capitals_have_a_dot():
    linker = Numbers().knowing({"locales": ["tr"]})
    assert values(linker, "3 MİLYON") == values(linker, "3 milyon") == {"3000000"}
