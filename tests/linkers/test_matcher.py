from random import Random
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from semisup_parsing.linkers.matcher import Entry, Matcher
from tests.linkers.helpers import found, values


def matcher_of(*names):
    return Matcher(Entry(name, name, ("name",)) for name in names)


@pytest.mark.parametrize(
    ("name", "typed", "is_exact"),
    [
        ("São Paulo", "sao paulo", True),
        ("São Paulo", "Sa\u0303o Paulo", True),
        ("Łódź", "LODZ", True),
        ("Straße", "strasse", True),
        ("Ирина", "ирина", True),
        ("Ashby-on-Lode", "ashby on lode", True),
        ("NorthLight", "north light", True),
        ("King's Ferrow", "kings ferrow", True),
        ("R.E.M.", "R.E.M.", True),
        ("Mac & Cheese", "mac and cheese", True),
        ("anchovy", "anchovies", True),
        ("Olives", "olive", True),
        ("서울", "서울에서", True),
        ("€", "€", True),
        ("Hargreave", "Hargrrave", False),
        ("Declan Szalwiński", "Declan Szalwińksi", False),
        ("Poetry", "potry", False),
        ("OR", "or", False),
    ],
)
def test_spellings(name, typed, is_exact):
    [mention] = matcher_of(name).mentions(f'is "{typed}", then?')
    assert mention[:3] == (4, 4 + len(typed), name) and mention.is_exact is is_exact


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lost", "list"),
        ("light", "right"),
        ("three", "there"),
        ("Ina", "in a"),
        ("Room 553", "room 554"),
        ("15", "1.5"),
    ],
)
def test_what_only_looks_alike(name, text):
    assert not matcher_of(name).mentions(text)


def test_possessives_and_scripts_with_no_spaces():
    assert found(matcher_of("Saltmarsh"), "Saltmarsh's hours") == {("Saltmarsh", "Saltmarsh")}
    assert found(matcher_of("東京"), "私は東京にいる") == {("東京", "東京")}


@pytest.mark.parametrize("names", [("C", "C++", "C#"), ("Resume", "Résumé"), ("Page", "Pages")])
def test_the_closest_spelling_wins(names):
    for name in names:
        assert found(matcher_of(*names), f"about {name} now") == {(name, name)}


def test_inside_a_name_only_exact_names_count():
    matcher = matcher_of("Young Adult", "Adult", "Yount", "Youngs")
    assert values(matcher, "young adult") == {"Young Adult", "Adult"}


def test_a_typo_among_many_names_that_are_mostly_alike():
    rng = Random(0)
    names = [f"{''.join(rng.choices(ascii_lowercase, k=7))}@mail.example.org" for _ in range(3_000)]
    assert values(matcher_of(*names), names[-1][:2] + names[-1][3:]) == {names[-1]}


def test_no_names():
    assert matcher_of().mentions("anything") == []


@settings(max_examples=200)
@given(st.text("abcd", min_size=7, max_size=30), st.data())
def test_every_single_edit_is_found(name, data):
    place = data.draw(st.integers(0, len(name) - 1))
    pair = name[place : place + 2]
    edit = data.draw(
        st.sampled_from([pair[1:], pair[::-1], "z" + pair[1:], "z" + pair, pair + "z"])
    )
    typed = name[:place] + edit + name[place + 2 :]
    assert OSA.distance(name, typed) <= 1
    assert values(matcher_of(name), typed) == {name}
