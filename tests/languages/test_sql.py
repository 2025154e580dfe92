import copy
import csv
import os
import pickle
import random
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from semisup_parsing.commands.check import round_trip_error
from semisup_parsing.data.examples import Example
from semisup_parsing.data.readers import PairReader
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Program
from semisup_parsing.languages.sql import Sql
from semisup_parsing.languages.sql.database import LOCK_WAIT_MILLISECONDS
from semisup_parsing.models.prediction import Candidate, Prediction, answer_of
from semisup_parsing.values.grounding import Grounding
from tests.helpers import adapted, needs_data, read_jsonl
from tests.languages.sql_queries import SCRIPT, random_query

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


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def result(language, text):
    return language.executor.outcome(language.program(text)).result


def predicted(language, *beam):
    example = Example.of(Record("test", "a question", None), language)
    nothing = Grounding([], [], set(), 0)
    found = [Candidate(Program(text, language), 0, (), None, lambda: nothing) for text in beam]
    return Prediction.of(example, answer_of(example, found), None)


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
        *("WITH t AS (SELECT 1) DELETE FROM places", "BEGIN"),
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
        induced(["SELECT a FROM t"], tmp_path / "missing.sqlite")


def test_random_queries_give_the_same_rows_as_written_and_as_printed(tmp_path):
    change(path := tmp_path / "t.db", SCRIPT)
    language, generator, compared = Sql(str(path)), random.Random(0), 0
    with closing(sqlite3.connect(path)) as oracle:
        for text in (random_query(generator, depth=3) for _ in range(400)):
            try:
                expected = oracle.execute(text).fetchall()
            except sqlite3.Error:
                continue
            program = language.program(text)
            assert repr(oracle.execute(program.text).fetchall()) == repr(expected), text
            assert program.tree == language.parse(text), text
            compared += 1
    assert compared > 350


@needs_data("lending")
def test_every_lending_query_comes_back_with_the_same_rows(tmp_path):
    folder = Path(os.environ["SEMISUP_PARSING_DATA"], "lending")
    change(path := tmp_path / "lending.db", (folder / "lending.sql").read_text("utf-8"))
    with open(folder / "train.csv", encoding="utf-8-sig") as file:
        pairs = [*csv.DictReader(file), *read_jsonl(folder / "dev.jsonl")]
    with_database, without = Sql(str(path)), Sql()
    for text in {pair["program"] for pair in pairs}:
        printed = with_database.program(text).text
        assert rows(path, printed) == rows(path, text), text
        assert '"' not in text or without.program(text).text == printed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT CAST('7' AS NUMERIC) / 2", 3),
        ("SELECT CAST('2024-03-05' AS DATE)", 2024),
        ("SELECT mod(7.5, 2)", 1.5),
        ("SELECT " + "mod(" * 12 + "7.5" + ", 2)" * 12, 1.5),
        ("SELECT 2 NOT IN (1) < 2", 1),
        ('SELECT "current_date" FROM log', "1999-12-31"),
        ("SELECT body FROM note WHERE note MATCH 'red'", "a red door"),
        ("SELECT word FROM legacy", "hello"),
    ],
)
def test_a_label_means_what_it_does_to_sqlite_beside_any_other_table(database, text, expected):
    change(
        database,
        """CREATE TABLE log ("current_date" TEXT); INSERT INTO log VALUES ('1999-12-31');
        CREATE VIRTUAL TABLE note USING fts5(body); INSERT INTO note VALUES ('a red door');
        CREATE TABLE old (x); CREATE VIEW recent AS SELECT x FROM old; DROP TABLE old;
        CREATE VIEW legacy AS SELECT "hello" AS word;""",
    )
    language = induced([text], database)
    assert round_trip_error(Example.of(Record("test", "it", text), language), language) is None
    assert result(language, text) == [[expected]]
    assert list(language.executor.schema()) == ["Places", "log", "note", "legacy"]


def test_what_would_be_printed_as_another_query_is_refused():
    with pytest.raises(ProgramError, match="not supported"):
        Sql().program("SELECT DISTINCT ON (a) b FROM t")


@pytest.mark.parametrize("has_database", [False, True])
@pytest.mark.parametrize("test", ['= "Le Havre"', '= "Paris"', 'IN ("a", "b")', 'LIKE "B%"'])
def test_a_string_in_double_quotes_is_refused_with_a_hint(database, has_database, test):
    with pytest.raises(ProgramError, match="single quotes"):
        Sql(str(database) if has_database else None).program(f"SELECT 1 FROM places WHERE a {test}")


def test_an_unknown_name_in_double_quotes_never_runs_as_a_string(database):
    language, text = Sql(str(database)), 'SELECT "mayor name" FROM places'
    with pytest.raises(ProgramError, match='no such column: "mayor name"'):
        language.program(text)
    assert not language.runs(Program(text, language))
    known = """SELECT '"' AS "a b" FROM places WHERE 9 = "opening hour" ORDER BY "a b" """
    assert result(language, known) == [['"']]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_results_are_those_of_the_database_as_it_is_now(database, journal):
    language, text = Sql(str(database)), "SELECT COUNT(*) FROM places"
    with closing(sqlite3.connect(database, autocommit=True)) as other:
        other.execute(f"PRAGMA journal_mode = {journal}")
        for count in (2, 3, 4):
            assert result(language, text) == result(language, text) == [[count]]
            other.execute("INSERT INTO places (name) VALUES ('Pisa')")


def test_a_replaced_file_is_noticed_and_chance_is_not_cached(database, tmp_path):
    language = Sql(str(database))
    assert result(language, "SELECT COUNT(*) FROM places") == [[2]]
    change(tmp_path / "new", "CREATE TABLE places (a); CREATE VIEW dice AS SELECT random()")
    (tmp_path / "new").replace(database)
    assert result(language, "SELECT COUNT(*) FROM places") == [[0]]
    assert len({result(language, "SELECT * FROM dice")[0][0] for _ in range(3)}) == 3


def test_a_lock_is_named_waited_for_once_and_not_remembered(database):
    language, text = Sql(str(database)), "SELECT stars FROM places WHERE name = 'Basil'"
    with closing(sqlite3.connect(database, autocommit=True)) as other:
        other.execute("BEGIN EXCLUSIVE")
        started = time.monotonic()
        for _ in range(5):
            prediction = predicted(language, text, "SELECT 1")
            assert prediction.program is None and "database is locked" in prediction.error
        assert time.monotonic() - started < 3 * LOCK_WAIT_MILLISECONDS / 1000
    assert predicted(language, text).result == [[5]]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("ALTER TABLE places RENAME stars TO rating", "no such column: places.stars"),
        ("ALTER TABLE places RENAME TO venues", "no such table: places"),
    ],
)
def test_a_changed_schema_is_named_but_a_wrong_guess_is_passed_over(database, script, message):
    text, trained = "SELECT stars FROM places", Sql(str(database))
    observations = list(trained.observations(None, trained.program(text)))
    change(database, script)
    loaded = Sql(str(database))
    loaded.adapt(observations)
    assert message in predicted(loaded, text, "SELECT 1").error
    assert predicted(loaded, "SELECT basil", "SELECT 1", text).result == [[1]]


def test_threads_share_an_executor(database):
    language = Sql(str(database))
    slow = [f"{ENDLESS}SELECT MAX(i) FROM (SELECT i FROM n LIMIT {i})" for i in range(2000, 2100)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = pool.map(language.executor.outcome, (Program(each, language) for each in slow))
    assert [each.result for each in outcomes] == [[[i]] for i in range(2000, 2100)]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_language_that_has_run_queries_can_be_copied(database, copied):
    text = "SELECT COUNT(*) FROM places"
    language = induced([text], database)
    assert result(language, text) == [[2]]
    executor = copied(language.executor)
    assert executor.outcome(language.program(text)).result == [[2]]
    assert executor.path == database.resolve()
    assert result(copy.deepcopy(language), text) == [[2]]
