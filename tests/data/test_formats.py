"""Files that could be taken for something else."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.data.readers import PairReader, UtteranceReader
from semisup_parsing.data.tables import read_rows
from semisup_parsing.errors import InputError
from semisup_parsing.languages.python import Python

PYTHON = Python()


def records(folder, name, content, reader=UtteranceReader):
    (folder / name).write_text(content, "utf-8")
    return list(reader(PYTHON).records(folder / name))


@pytest.mark.parametrize(
    "lines",
    [
        ["import os", "print speaker, utterance", "swap a, b"],
        ["print speaker, utterance", "swap a, b"],
        ["import os", "delete x", "utterance", "return y"],
        ["split the line at\tits tab", "delete x"],
        ["split the line at\tits tab"],
        ["split the line at\tits tab", '"hello is printed', "delete x", 'cut it to 5"'],
        ["[urgent] import os", "{x} is a set", '{"a": 1} is a dict', '"quoted"'],
    ],
)
def test_prose_is_read_line_by_line(tmp_path, lines):
    found = records(tmp_path, "a.txt", "\n".join(lines))
    assert [(each.line, each.utterance) for each in found] == list(enumerate(lines, start=1))


@given(st.lists(st.text("ab ,;|\"'[{", min_size=1).map(lambda text: f"x {text}".strip())))
def test_no_punctuation_makes_prose_a_table(tmp_path_factory, lines):
    lines = ["say it, utterance; then stop", *lines]
    found = records(tmp_path_factory.mktemp("prose"), "a.txt", "\n".join(lines))
    assert [each.utterance for each in found] == lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Utterance\nswap a, b\nstop now\n"),
        ("a.csv", 'My log\n\nutterance\nswap a, b\n"stop now"\n'),
        ("a.txt", 'Log of May\nid,utterance\n1,"swap a, b"\n2,stop now\n'),
        ("a.csv", "sep=;\nid;utterance\n1;swap a, b\nid;utterance\n2;stop now\n"),
        ("a.txt", "swap a, b\ta, b = b, a\nstop now\tbreak\n"),
        ("a.txt", '{"utterance": "swap a, b"}\nstop now\n'),
        ("a.txt", '["swap a, b",\n "stop now"]'),
        ("a.json", '{\n "utterance": "swap a, b"\n}\n{\n "utterance": "stop now"\n}\n'),
    ],
)
def test_the_format_is_told_from_the_content(tmp_path, name, content):
    found = records(tmp_path, name, content)
    assert [(x.utterance, x.error) for x in found] == [("swap a, b", None), ("stop now", None)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", 'utterance\tprogram\nthe string hi\t"hi"\n', [("the string hi", '"hi"')]),
        ("a.tsv", 'utterance\tprogram\nsay a, b\t"a, b"\n', [("say a, b", '"a, b"')]),
        ("a.tsv", 'utterance\tprogram\n"f of a, b"\t"f(a, b)"\n', [("f of a, b", "f(a, b)")]),
        ("a.tsv", '"say it\tf()\ncut to 5"\tg()\n', [('"say it', "f()"), ('cut to 5"', "g()")]),
        ("a.tsv", "utterance\tprogram\na\tb\nutterance\tprogram\nc\td\n", [("a", "b"), ("c", "d")]),
        ("a.csv", "utterance,program\na,b\n\ufeffProgram,Utterance\nd,c", [("a", "b"), ("c", "d")]),
        ("a.tsv", "utterance\tprogram\tnotes, if any\na\tb\tfine\n", [("a", "b")]),
        ("a.csv", "utterance;program;notes, if any\na;b;fine\n", [("a", "b")]),
        ("a.tsv", "stop\tbreak\n", [("stop", "break")]),
    ],
)
def test_pairs_keep_their_meaning(tmp_path, name, content, expected):
    found = records(tmp_path, name, content, PairReader)
    assert [(x.utterance, x.program, x.error) for x in found] == [(*x, None) for x in expected]


@pytest.mark.parametrize(
    ("reader", "name", "content", "message"),
    [
        (UtteranceReader, "a.txt", "1\timport os\n2\tdelete x\n", "which column to read"),
        (UtteranceReader, "a.json", '["a",\n"b",\n', "the array does not end"),
        (PairReader, "a.tsv", "English text\tcode\nstop\tbreak\n", "a.tsv:1: .* like a header"),
        (PairReader, "a.tsv", "stop\tbreak\nutterance\tprogram\na\tb\n", "a.tsv:2: .* rows above"),
        (PairReader, "a.tsv", 'say a\t"a"\nsay b\t"f(""b"")"\n', "a.tsv:1: the quotes here"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, reader, name, content, message):
    with pytest.raises(InputError, match=message):
        records(tmp_path, name, content, reader)


def test_a_comment_among_json_lines_is_no_utterance(tmp_path):
    found = records(tmp_path, "a.jsonl", '// exported\n{"utterance": "a"}\nance": "b"}\n')
    assert [bool(each.error) for each in found] == [True, False, True]


def test_a_bad_row_costs_only_itself(tmp_path):
    rows = ["id,utterance,note", '1,"a" b,', "2,swap a, b,", f"3,{'a' * 200_000},", "4,stop,"]
    found = records(tmp_path, "a.csv", "\n".join(rows))
    assert [bool(each.error) for each in found] == [True, True, False, False]


@given(
    texts=st.lists(st.text('a "\\\n[]{},', max_size=6), min_size=1, max_size=5),
    indent=st.sampled_from([None, 0, 2]),
)
def test_an_array_is_read_as_json_reads_it(tmp_path_factory, texts, indent):
    content = json.dumps([{"utterance": text, "more": [text, {}]} for text in texts], indent=indent)
    found = records(tmp_path_factory.mktemp("array"), "a.json", content)
    assert [{"utterance": x.utterance, **x.others} for x in found] == json.loads(content)


def test_any_table_is_read_by_its_columns(tmp_path):
    with open(path := tmp_path / "names.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Menu"], ["Value", "Phrase"], ["A;B", " a b"]])
    rows = read_rows(path, ["phrase", "value"], ["kind"])
    assert list(rows) == [(3, {"phrase": "a b", "value": "A;B", "kind": ""})]
    with pytest.raises(InputError, match="no row names the columns 'phrase' and 'kind'"):
        list(read_rows(path, ["phrase", "kind"]))
