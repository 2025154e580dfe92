import sqlite3
from contextlib import closing

import pytest

from semisup_parsing.languages.sql.names import token_of_name
from semisup_parsing.linkers.database import Database

_SCRIPT = """
CREATE TABLE museums (
    id INTEGER PRIMARY KEY, museum_name TEXT, city TEXT, curator TEXT,
    FloorArea INTEGER, "Parking Spaces" INTEGER, opening_date DATE, closing_date DATE
);
INSERT INTO museums VALUES
    (1, 'The Glass House', 'São Paulo', 'Ada Okonde', 900, 10, '1990-01-02', '2020-01-01'),
    (2, 'Tide Mill', 'Łódź', 'Björn O''Neil', 400, 0, '2001-05-06', NULL),
    (3, '東京館', 'Saint-Étienne', 'Ирина Вельцова', 70, 5, '1975-03-04', NULL);
CREATE TABLE works (title TEXT, artist TEXT, museum_id REFERENCES museums, essay TEXT, scan BLOB);
INSERT INTO works VALUES
    ('Harbour', 'Ada Okonde', 1, 'gull ' || hex(zeroblob(100)), CAST('heron' AS BLOB)),
    ('Blue City', 'Mina Park', 2, NULL, NULL);
"""


@pytest.fixture
def write(tmp_path):
    """Runs a script on the database, as another program would."""

    def write(script):
        with closing(sqlite3.connect(tmp_path / "art.db")) as connection:
            connection.executescript(script)

    return write


@pytest.fixture
def database(tmp_path, write):
    write(_SCRIPT)
    return Database(tmp_path / "art.db", token_of_name)
