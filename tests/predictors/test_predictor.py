import json
import shutil

import pytest

import semisup_parsing
from tests.helpers import FIXTURES, allennlp, read_jsonl, write_jsonl


@pytest.fixture
def archive(trained, tmp_path, monkeypatch):
    """Alone in another folder, with the training files deleted."""
    monkeypatch.chdir(tmp_path)
    return shutil.copy(trained / "model.tar.gz", tmp_path)


def predict(archive, path, *flags):
    allennlp("predict", archive, path, "--output-file", "out.jsonl", "--silent", *flags)
    return read_jsonl("out.jsonl")


def test_the_python_interface(archive):
    parser = semisup_parsing.load(archive)
    first, second = parser.parse(iter(["sort my_list in descending order", "print “Ça va?”"]), 3)
    assert first.program == "sorted(my_list, reverse=True)"
    assert second.program == "print('Ça va?')"
    programs, scores = zip(*first.hypotheses, strict=True)
    assert len(set(programs)) == 3 and list(scores) == sorted(scores, reverse=True)
    assert (first.program, first.score) == first.hypotheses[0] and first.score < 0
    assert parser.parse([]) == []
    with pytest.raises(TypeError, match="list of utterances"):
        parser.parse("one string")


@pytest.mark.parametrize("batch_size", [1, 256])
def test_a_bad_input_gets_an_error_and_disturbs_nothing(archive, tmp_path, batch_size):
    good = ["append item to basket", "import statistics"]
    lines = ["\ufeff" + json.dumps({"utterance": good[0]}), '{"utterance": ""}', '{"utterance": 3}']
    lines += [
        '{"question": "a"}',
        '{"utterance": "cut',
        '["a"]',
        "stop\tbreak",
        json.dumps({"utterance": "a" * 10**6}),
        good[1],
    ]
    (tmp_path / "in.jsonl").write_text("\r\n".join(lines), encoding="utf-8")
    first, *bad, last = predict(archive, "in.jsonl", "--batch-size", batch_size)

    causes = [
        "is empty",
        "not a string",
        "is missing",
        "valid JSON",
        "JSON object",
        "a table",
        "the limit is 10,000",
    ]
    for row, cause in zip(bad, causes, strict=True):
        assert cause in row["error"] and (row["program"], row["hypotheses"]) == (None, [])
    for row, alone in zip((first, last), semisup_parsing.load(archive).parse(good), strict=True):
        assert set(row) == set(alone.to_json())
        assert [each["program"] for each in row["hypotheses"]] == [p for p, _ in alone.hypotheses]
        assert row["score"] == pytest.approx(alone.score, abs=1e-4)


@pytest.mark.parametrize("name", ["pairs.csv", "utterances.txt"])
def test_tables_go_through_the_dataset_reader(archive, name):
    rows = predict(archive, FIXTURES / "python" / name, "--use-dataset-reader", "--batch-size", 5)
    assert len(rows) == {"pairs.csv": 12, "utterances.txt": 8}[name]
    assert rows[0]["utterance"].startswith("add ") and all(row["program"] for row in rows)


def test_every_record_counts_in_evaluation(archive, tmp_path, caplog):
    second = semisup_parsing.load(archive).parse(["import statistics"])[0].hypotheses[1].program
    pairs = [
        ("import statistics", "import  statistics"),
        ("import statistics", second),
        ("import statistics", "print("),
    ]
    rows = [{"utterance": text, "program": program} for text, program in [*pairs, ("", "pass")]]
    write_jsonl(tmp_path / "test.jsonl", rows)
    flags = ["--output-file", "metrics.json", "--predictions-output-file", "predictions.jsonl"]
    allennlp("evaluate", archive, "test.jsonl", "--batch-size", 1, *flags)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    del metrics["loss"]
    assert 0 <= metrics.pop("calibration_error") <= 1
    assert metrics == {"accuracy": 0.25, "exact_match": 0.25, "oracle_accuracy": 0.5, "examples": 4}
    assert "test.jsonl:3: not valid Python" in caplog.text
    assert read_jsonl("predictions.jsonl")[2]["predictions"][0]["program"] == "import statistics"
