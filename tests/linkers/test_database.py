import pickle
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from semisup_parsing.errors import InputError
from semisup_parsing.linkers import live_catalogue
from semisup_parsing.linkers.database import Database
from tests.linkers.helpers import found, swapped, values


def test_a_value_has_a_mention_and_a_hint_for_each_column(database):
    assert {(m.value, m.kind, m.is_hint) for m in database.mentions("ada okonde's")} == {
        ("Ada Okonde", ("value", "museums", "curator"), False),
        ("Ada Okonde", ("value", "works", "artist"), False),
        ("curator", ("holder", "museums", "curator"), True),
        ("artist", ("holder", "works", "artist"), True),
    }


@pytest.mark.parametrize(
    ("phrase", "token", "is_exact"),
    [
        ("floor area", "floorarea", True),
        ("parking space", '"parking spaces"', True),
        ("opening_date", "opening_date", True),
        ("cities", "city", True),
        ("names", "museum_name", True),
        ("work", "works", True),
        ("area", "floorarea", False),
        ("flor area", "floorarea", False),
    ],
)
def test_columns_and_tables(database, phrase, token, is_exact):
    [mention] = database.mentions(phrase)
    assert (mention.end, mention.value, mention.is_exact) == (len(phrase), token, is_exact)


def test_an_article_may_be_left_out(database):
    assert found(database, "at glass house", "value") == {("glass house", "The Glass House")}


def test_long_text_blobs_and_dates_are_not_names(database):
    assert not values(database, f"heron, 1990-01-02, gull {'00' * 100}")


def test_broken_and_endless_tables_do_no_harm(database, write):
    write("""
        CREATE TABLE gone (x); CREATE VIEW stale AS SELECT x FROM gone; DROP TABLE gone;
        CREATE VIEW endless AS WITH RECURSIVE n(step) AS (SELECT 'a' UNION ALL SELECT step FROM n)
            SELECT step FROM n;
        CREATE VIRTUAL TABLE notes USING fts5(remark); INSERT INTO notes VALUES ('fragile');
        CREATE TABLE names (label PRIMARY KEY) WITHOUT ROWID;
        INSERT INTO names VALUES ('Etching'), (CAST(x'ff' AS TEXT));
        PRAGMA writable_schema = ON;
        INSERT INTO sqlite_master
            VALUES ('table', 'odd', 'odd', 0, 'CREATE VIRTUAL TABLE odd USING absent(x)');
    """)
    assert values(database, "lodz, fragile, etching", "value") == {"Łódź", "fragile", "Etching"}
    assert values(database, "step", "column") == {"step"}


def test_changes_count_at_once(database, write):
    assert values(database, "Turin or Lodz", "value") == {"Łódź"}
    write("UPDATE museums SET city = 'Turin' WHERE id = 2")
    assert values(database, "Turin or Lodz", "value") == {"Turin"}


def test_a_large_database_has_new_rows_at_once_and_other_changes_soon(database, write, monkeypatch):
    monkeypatch.setattr(live_catalogue, "_LONGEST_WAIT", -1)
    assert values(database, "Turin or Lodz", "value") == {"Łódź"}
    write("INSERT INTO museums (city) VALUES ('Turin'); DELETE FROM museums WHERE id = 2")
    assert "Turin" in values(database, "Turin or Lodz", "value")
    deadline = time.monotonic() + 20
    while values(database, "Turin or Lodz", "value") != {"Turin"}:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_file_that_is_replaced_is_read_again(database, tmp_path):
    assert not values(database, "Turin")
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
        connection.executescript("CREATE TABLE t (c); INSERT INTO t VALUES ('Turin')")
    (tmp_path / "new.db").replace(tmp_path / "art.db")
    assert values(database, "Turin", "value") == {"Turin"}


def test_a_locked_database_is_as_it_last_was(database, tmp_path):
    before = values(database, "Lodz")
    with closing(sqlite3.connect(tmp_path / "art.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert values(database, "Lodz") == before == {"Łódź", "city"}


@pytest.mark.parametrize("content", [None, "not a database, but long enough to be taken for one"])
def test_a_bad_file_is_named(tmp_path, content):
    if content:
        (tmp_path / "bad.db").write_text(content)
    with pytest.raises(InputError, match="bad.db"):
        values(Database(tmp_path / "bad.db"), "anything")


def test_a_pickled_copy_works_in_threads(database):
    values(database, "Lodz")
    copy = pickle.loads(pickle.dumps(database))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: values(copy, text, "value"), ["tide mill"] * 20))
    assert results == [{"Tide Mill"}] * 20


def test_swapped_values_are_of_their_swapped_column(database, tmp_path):
    leaves = ["museums", "floorarea", "curator", "Ada Okonde"]
    pairs = swapped(database, "floor area of museums whose curator is Ada Okonde", leaves, 200)
    with closing(sqlite3.connect(tmp_path / "art.db")) as connection:
        for _, (table, size, column, value) in pairs:
            query = f"SELECT {size} FROM {table} WHERE {column} = ?"
            assert size != column and len(connection.execute(query, [value]).fetchall()) == 1
    others = {'"parking spaces"', "city", "museum_name", "opening_date", "closing_date"}
    assert {new[1] for _, new in pairs} == {"floorarea", *others}
    assert {new[2] for _, new in pairs} == {"curator", "city", "museum_name"}


def test_a_column_that_is_only_hinted_at_is_swapped_with_its_value(database):
    pairs = swapped(database, "by Ada Okonde?", ["artist", "Ada Okonde"], 100)
    assert {tuple(new) for _, new in pairs} == {
        ("artist", "Ada Okonde"),
        ("artist", "Mina Park"),
        ("title", "Harbour"),
        ("title", "Blue City"),
    }


def test_a_column_with_no_value_may_become_any_but_a_key(database):
    columns = {new for _, (new,) in swapped(database, "list each city", ["city"], 200)}
    assert len(columns) == 7 and "id" not in columns
