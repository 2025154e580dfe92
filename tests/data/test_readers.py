import csv
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.data.readers import PairReader, ProgramReader, UtteranceReader
from semisup_parsing.errors import InputError
from semisup_parsing.languages.python import Python
from tests.helpers import FIXTURES, PAIRS, read_jsonl

PYTHON = Python()
EXPECTED = [(row["utterance"], row["program"]) for row in read_jsonl(PAIRS)]


def pairs_in(path, **settings):
    records = list(PairReader(PYTHON, **settings).records(path))
    assert [record.error for record in records if record.error] == []
    return [(record.utterance, record.program) for record in records]


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.tsv", "pairs.csv"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n  \n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("utterance", "Utterance ").replace("program", "PROGRAM"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, change):
    path = tmp_path / name
    path.write_bytes(change((FIXTURES / "python" / name).read_text("utf-8")).encode())
    assert pairs_in(path) == EXPECTED


cells = st.text("ab ,;|\t\n\"'é", min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(
    rows=st.lists(st.tuples(cells, cells), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    suffix=st.sampled_from([".csv", ".TSV", ".txt"]),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator, quoting, suffix):
    path = tmp_path_factory.mktemp("sheet") / f"sheet{suffix}"
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting)
        writer.writerows([["My utterance and program pairs"], [], ["id", "program", "utterance"]])
        writer.writerows([number, program, text] for number, (text, program) in enumerate(rows))
        writer.writerow(["", "", ""])
    assert pairs_in(path) == rows


def test_a_tsv_file_needs_no_header_and_keeps_its_own_quotes(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text('"a b" in capitals\t"a b".upper()\njust a string\t"text"\n')
    assert pairs_in(path) == [('"a b" in capitals', '"a b".upper()'), ("just a string", '"text"')]


def test_columns_can_be_renamed(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("question,code\nstop,break\n")
    columns = {"utterance": "question", "program": "code"}
    assert pairs_in(path, columns=columns) == [("stop", "break")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"\n\n", "a.jsonl has no records"),
        ("a.csv", b"stop,break\n", "no row names the columns 'utterance' and 'program'"),
        ("a.tsv", b"question\tcode\nstop\tbreak\n", "a.tsv:1: this looks like a header"),
        ("a.csv", b"utterance,program,Program\n", "a.csv:1: two columns are named 'program'"),
        ("a.csv", b'utterance,program\na,b\n"open,b\nc,d\n', "a.csv:3: check this row's quotes"),
        ("a.tsv", "ok then\tpass\ncafé\tx\n".encode("latin-1"), "a.tsv:2: not UTF-8"),
        ("a.tsv", "stop it\tbreak\n".encode("utf-16"), "a.tsv:1: not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        pairs_in(tmp_path / name)


def test_a_bad_record_is_kept_with_its_line_and_cause(tmp_path):
    lines = ['{"utterance": "a", "program": "x ="}', "", "{oops", "[1]", '{"utterance": "a"}']
    lines += [json.dumps({"utterance": text, "program": "x"}) for text in (" ", 7, "a " * 1_001)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    (tmp_path / "a.csv").write_text("utterance,program\ncall f,f(a, b)\nalone\n")
    instances = [
        x for name in ("a.jsonl", "a.csv") for x in PairReader(PYTHON).read(tmp_path / name)
    ]
    problems = [x["examples"].example.problem.removeprefix(f"{tmp_path}/") for x in instances]
    expected = [
        "a.jsonl:1: not valid Python",
        "a.jsonl:3: not a line of valid JSON",
        "a.jsonl:4: expected a JSON object",
        "a.jsonl:5: 'program' is missing",
        "a.jsonl:6: the utterance is empty",
        "a.jsonl:7: 'utterance' is not a string",
        "a.jsonl:8: the utterance has 1,001 tokens; the limit is 1,000",
        "a.csv:2: the row has 3 cells, not 2",
        "a.csv:3: the row has no program",
    ]
    assert [each[: len(start)] for each, start in zip(problems, expected, strict=True)] == expected


def test_plain_lines_are_taken_as_they_are(tmp_path):
    path = tmp_path / "log.txt"
    path.write_text('"quoted", first\n\n  second; line  \n')
    assert [each.utterance for each in UtteranceReader(PYTHON).records(path)] == [
        '"quoted", first',
        "second; line",
    ]


@pytest.mark.parametrize("path", [PAIRS, FIXTURES / "python" / "pairs.tsv", "sample:train"])
def test_unlabelled_records_hold_no_program(path):
    records = list(UtteranceReader(PYTHON).records(path))
    assert records and all(each.utterance and each.program is None for each in records)


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_corpus_is_a_folder_or_an_archive(tmp_path, packing, caplog):
    folder = tmp_path / "code"
    (folder / "inner").mkdir(parents=True)
    (folder / "inner" / "a.py").write_text("if a:\n    b(1,\n      2)\nmatch a:\n case 1: c\n")
    (folder / "old.py").write_text("print 'two'\n")
    (folder / "notes.txt").write_text("not_code\n")
    path = shutil.make_archive(str(folder), packing, folder) if packing else folder
    programs = [each["examples"].example.program.text for each in ProgramReader(PYTHON).read(path)]
    assert programs == ["if a:", "b(1, 2)", "c"]
    assert "old.py is left out" in caplog.text and "match a:" in caplog.text


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_read_with_the_line_of_each_record(tmp_path, indent):
    rows = [{"Utterance": text, "program": program} for text, program in EXPECTED]
    path = tmp_path / "pairs.JSON"
    path.write_text("\ufeff\n" + json.dumps(rows, indent=indent), "utf-8", newline="\r\n")
    assert pairs_in(path) == EXPECTED
    lines = [int(each.location.rpartition(":")[2]) for each in PairReader(PYTHON).records(path)]
    assert lines == [3 + 4 * n if indent else 2 for n in range(len(rows))]


def test_a_json_array_may_hold_utterances_alone_and_names_the_line_that_breaks_it(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('["one", "two, [three]"]')
    assert [x.utterance for x in UtteranceReader(PYTHON).records(path)] == ["one", "two, [three]"]
    path.write_text('[\n{"utterance": "a", "program": "b"},\n{"utterance": "a" "program"}]')
    with pytest.raises(InputError, match="a.json:3: not valid JSON"):
        pairs_in(path)


def test_two_aligned_files(tmp_path):
    first, second = tmp_path / "c++.en", tmp_path / "c++.py"
    first.write_text("\ufeffstop\r\n\r\ndo nothing\r\n\r\n", "utf-8")
    second.write_text("break\n\npass")
    assert pairs_in(f"{first}+{second}") == [("stop", "break"), ("do nothing", "pass")]
    second.write_text("break\npass\n")
    with pytest.raises(InputError, match="has 3 lines and .* has 2"):
        pairs_in(f"{first}+{second}")
