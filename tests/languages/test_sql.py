import os
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Program
from semisup_parsing.languages.sql import Sql
from tests.helpers import adapted, needs_data

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "a b?.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            """CREATE TABLE Places (name TEXT, stars INT, "order" TEXT, "Opening Hour" INT);
            INSERT INTO places VALUES ('Zoë''s', 3, 'a', 9), ('Basil', 5, NULL, 12);"""
        )
    return path


def induced(texts, database=None):
    return adapted(Sql(database and str(database)), texts)


def through_actions(language, text):
    actions = tree_to_actions(language.grammar, language.program(text).tree, split=list)
    return language.unparse(actions_to_tree(language.grammar, actions))


def rows(path, text):
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        found = connection.execute(text).fetchall()
    return found if "ORDER BY" in text.upper().rpartition(")")[2] else Counter(found)


@needs_data("geography")
def test_every_geography_query_that_runs_gives_the_same_rows_after_its_actions():
    path = Path(os.environ["SEMISUP_PARSING_DATA"], "geography/geography-db.added-in-2020.sqlite")
    splits = ("geography:train", "geography:dev", "geography:test")
    texts = [record.program for split in splits for record in PairReader(Sql()).records(split)]
    language, failing = induced(set(texts)), 0
    for text, copies in Counter(texts).items():
        try:
            expected = rows(path, text)
        except sqlite3.Error:
            failing += copies
            continue
        assert rows(path, through_actions(language, text)) == expected, text
    assert (len(texts), failing) == (877, 5)


@pytest.mark.parametrize(
    "text",
    [
        "select name from places where name = 'Zoë''s' or name like '%\"; drop%' or name = ''",
        'SELECT "order", [Opening Hour] FROM Places ORDER BY "order" DESC LIMIT 1 OFFSET 1',
        "SELECT COUNT(*), CAST(AVG(stars) AS INT), -1.5, NULL FROM places GROUP BY name HAVING 1",
        "SELECT a.name FROM places a LEFT JOIN places AS b ON a.stars < b.stars WHERE 1 IS 1",
        "SELECT CASE WHEN stars BETWEEN 1 AND 3 THEN 'a' END FROM places UNION ALL SELECT 'a'",
        "WITH t AS (SELECT DISTINCT stars FROM places) SELECT * FROM t WHERE stars NOT IN (4, 5);",
    ],
)
def test_queries_give_the_same_rows_after_their_actions(database, text):
    assert rows(database, through_actions(induced([text]), text)) == rows(database, text)


def test_the_induced_grammar_allows_new_combinations_and_the_schemas_names(database):
    labelled = ["SELECT name FROM places WHERE stars = 3", "SELECT MAX(stars) FROM places LIMIT 1"]
    language = induced(labelled, database)
    new = "SELECT MAX(name), 3 FROM places WHERE MAX(stars) = name LIMIT 2"
    assert through_actions(language, new) == new
    assert language.known_tokens == ["places", "name", "stars", '"order"', '"opening hour"']
    with pytest.raises(ProgramError):
        through_actions(language, "SELECT name FROM places GROUP BY name")


@pytest.mark.parametrize(
    "text",
    [
        *("DROP TABLE places", "DELETE FROM places", "PRAGMA user_version = 7", "VACUUM"),
        *("ATTACH ':memory:' AS other", "SELECT 1; DROP TABLE places", "CREATE TEMP TABLE t (a)"),
        *(ENDLESS + "SELECT COUNT(*) FROM n", ENDLESS + "SELECT i FROM n"),
    ],
)
def test_only_queries_that_end_run_and_the_file_is_unchanged(database, text):
    language, before = Sql(str(database)), database.read_bytes()
    assert not language.runs(Program(text, language))
    assert database.read_bytes() == before and list(database.parent.iterdir()) == [database]
    assert language.executor.outcome(language.program("SELECT COUNT(*) FROM places")).result == [
        [2]
    ]


def test_the_order_of_rows_counts_only_under_order_by(database):
    language = Sql(str(database))
    plain, up, down = (
        language.program(f"SELECT name FROM places {order}")
        for order in ("", "ORDER BY stars", "ORDER BY stars DESC")
    )
    assert language.is_correct(down, plain) and language.is_correct(plain, up)
    assert not language.is_correct(down, up)


def test_errors_name_their_cause(tmp_path):
    for text, message in [("SELECT (", "not valid SQL"), ("DROP TABLE a", "one query")]:
        with pytest.raises(ProgramError, match=message):
            Sql().program(text)
    with pytest.raises(InputError, match="set `model.language.database`"):
        induced([], tmp_path / "missing.sqlite")
