import pickle

import pytest

from semisup_parsing.errors import InputError
from semisup_parsing.linkers.names import Names
from tests.linkers.helpers import swapped, taught, values

_TABLE = """phrase,value,kind
a,1,number
two,2,number
yellow peppers,BANANA_PEPPERS,topping
black olives,OLIVES,topping
olives,OLIVES,topping
jalapeño,JALAPENO,topping
to go,TAKEAWAY,
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text(_TABLE, "utf-8")
    return path


def test_mentions(path):
    mentions = Names(str(path)).mentions("a pie to go, black olives and banana pepers")
    assert [mention[2:5] for mention in mentions] == [
        ("1", ("name", "number"), True),
        ("TAKEAWAY", ("name",), True),
        ("OLIVES", ("name", "topping"), True),
        ("BANANA_PEPPERS", ("name", "topping"), False),
    ]


def test_what_was_observed_needs_no_file(path):
    names = taught(Names(str(path)))
    path.unlink()
    assert values(names, "jalapenos") == {"JALAPENO"}
    assert values(pickle.loads(pickle.dumps(names)), "jalapenos") == {"JALAPENO"}


def test_a_row_with_no_value_is_refused(path):
    path.write_text("phrase,value\nham,HAM\negg,\n")
    with pytest.raises(InputError, match="names.csv:3"):
        Names(str(path)).mentions("ham")


def test_swaps_keep_kinds_and_distinct_values(path):
    leaves = ["2", "OLIVES", "JALAPENO"]
    pairs = swapped(Names(str(path)), "two with black olives and jalapeno", leaves)
    assert {number for _, (number, *_) in pairs} == {"1", "2"}
    assert {first for _, (_, first, _) in pairs} == {"OLIVES", "BANANA_PEPPERS"}
    assert all(first != second for _, (_, first, second) in pairs)
