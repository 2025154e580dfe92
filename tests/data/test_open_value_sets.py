import pytest

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.readers import PairReader
from semisup_parsing.data.topv2 import program_of
from semisup_parsing.languages.induced_sexpressions import InducedSExpressions
from semisup_parsing.linkers.names import Names
from tests.commands.script import script
from tests.helpers import ROOT, needs_data


def test_a_slot_has_the_words_as_they_were_typed_unless_it_has_an_intent():
    parse = (
        "[IN:CALL ring [SL:WHO [IN:FIND [SL:OWNER my ] aunt ] ] at [SL:WHERE Al 's bar , LA ] ? ]"
    )
    assert program_of("ring my aunt at Al's  bar, LA?", parse) == (
        '(CALL (who (FIND (owner "my"))) (where "Al\'s  bar, LA"))'
    )


@pytest.mark.parametrize(
    ("name", "count"),
    [
        pytest.param("topv2/weather:labelled", 176, marks=needs_data("topv2")),
        pytest.param("topv2/reminder:dev", 337, marks=needs_data("topv2")),
        pytest.param("pizza:train", 348, marks=needs_data("pizza")),
    ],
)
def test_every_record_is_an_sexpression(name, count):
    reader = PairReader(InducedSExpressions())
    assert [each.error for each in reader.examples(reader.records(name))] == [None] * count


@needs_data("topv2")
@pytest.mark.parametrize("domain", ["weather", "reminder"])
def test_every_value_has_the_letters_of_the_published_parse(domain):
    data_set = BuiltInSet.by_name(f"topv2/{domain}")()
    parses = [
        line.split("\t")[2] for line in data_set.file("labelled").read_text().splitlines()[1:]
    ]
    for record, parse in zip(data_set.records("labelled"), parses, strict=True):
        trees = InducedSExpressions().parse(record.program).subtrees()
        for value in (tree.children[0] for tree in trees if tree.constructor == "String"):
            assert f"{value.replace(' ', '')}]" in parse.replace(" ", "")
    assert not any(each.program for each in data_set.records("unlabelled"))


@needs_data("pizza")
def test_the_catalogues_are_names():
    assert {each.value for each in Names("pizza:names").mentions("black olives")} == {"OLIVES"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("topv2/weather", marks=needs_data("topv2")),
        pytest.param("topv2/reminder", marks=needs_data("topv2")),
        pytest.param("pizza", marks=needs_data("pizza")),
    ],
)
def test_the_shipped_config_is_that_of_init(tmp_path, name):
    flags = ["--labelled=pizza:train", "--names=pizza:names"]
    if name != "pizza":
        flags = [f"--{split}={name}:{split}" for split in ("labelled", "dev", "unlabelled")]
    script("init", tmp_path, "--language=sexpression", *flags, "--unordered")
    shipped = ROOT / "training_config" / f"{name.replace('/', '_')}.jsonnet"
    assert shipped.read_text("utf-8") == (tmp_path / "config.jsonnet").read_text("utf-8")
