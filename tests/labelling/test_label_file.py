import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.errors import InputError
from semisup_parsing.labelling.label_file import LabelFile

TABLES = {
    "a.csv": "id,Program,Utterance,note\n1,stop(),stop it,mine\n",
    "excel.csv": '\ufeffMy labels\r\n\r\nutterance;program\r\n"stop it";stop()',
    "a.tsv": "utterance\tprogram\nstop it\tstop()\n",
    "a.jsonl": '{"utterance": "stop it",  "program": "stop()", "id": 1}\n',
    "a.json": '[{"utterance": "stop it", "program": "stop()", "id": 1}]',
}
texts = st.text("ab ,;\"'=é\\{", min_size=1, max_size=8).map(str.strip).filter(bool)


def pairs_in(file):
    return [(each.utterance, each.program) for each in file.labels()]


@pytest.mark.parametrize("name", TABLES)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
def test_answers_are_added_to_any_table_and_undone(name, answers):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(before := TABLES[name].encode())
        file = LabelFile(path, {})
        for answer in answers:
            file.add(*answer)
        assert pairs_in(LabelFile(path, {})) == [("stop it", "stop()"), *answers]
        assert name == "a.json" or path.read_bytes().startswith(before)
        for _ in answers:
            file.undo()
        assert path.read_bytes() == before


def test_a_draft_is_filled_in_and_its_other_cells_stay(tmp_path):
    rows = [["utterance", "program", "draft", "by"], ["go\nfar", "", "f(1, 2)", "Ana"]]
    rows += [["wait", "", "g()", ""]]
    csv.writer(text := io.StringIO()).writerows(rows)
    (path := tmp_path / "next.csv").write_bytes(text.getvalue().encode())
    LabelFile(path, {}).add("go\nfar", "if a:\n    go()")
    rows[1][1] = "if a:\n    go()"
    assert list(csv.reader(path.open(newline=""))) == rows


@pytest.mark.parametrize("as_array", [False, True])
def test_a_draft_in_json_is_filled_in(tmp_path, as_array):
    rows = [{"Utterance": text, "draft": "f()", "id": n} for n, text in enumerate(["go", "wait"])]
    path = tmp_path / "next.json"
    path.write_text(json.dumps(rows, indent=1) if as_array else "\n".join(map(json.dumps, rows)))
    LabelFile(path, {}).add("wait", "g()")
    text = path.read_text()
    saved = json.loads(text) if as_array else list(map(json.loads, text.splitlines()))
    assert saved == [rows[0], {**rows[1], "program": "g()"}]


@pytest.mark.parametrize("name", ["new.csv", "new.tsv", "new.jsonl", "new.json", "new.txt"])
def test_a_new_file_is_made_with_the_names_of_the_columns(tmp_path, name):
    file = LabelFile(tmp_path / name, {"utterance": "question"})
    file.add("=1+1", "add(1, 1)")
    assert pairs_in(file) == [("=1+1", "add(1, 1)")]
    text = file.path.read_text()
    assert "question" in text and "\n=" not in text


def test_an_edit_from_elsewhere_is_never_lost(tmp_path):
    (path := tmp_path / "a.csv").write_text("utterance,program\n")
    file = LabelFile(path, {})
    file.add("one", "1")
    path.write_text(path.read_text() + "two,b\n")
    with pytest.raises(InputError, match="has been changed"):
        file.undo()
    file.add("three", "c")
    assert [text for text, _ in pairs_in(file)] == ["one", "two", "three"]


def test_a_label_that_the_table_cannot_hold_is_refused(tmp_path):
    (path := tmp_path / "a.tsv").write_text(before := 'say "hi" now\tsay("hi")\n')
    with pytest.raises(InputError, match="cannot hold this label"):
        LabelFile(path, {}).add("two lines", "a\nb")
    assert path.read_text() == before
