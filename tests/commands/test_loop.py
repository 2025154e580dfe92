"""From a parser, through `suggest` and `init --from`, to a better one."""

import csv
import json
import random
from pathlib import Path

import pytest

import semisup_parsing
from tests.commands.script import script
from tests.helpers import FIXTURES, write_jsonl

CITIES = ["Oslo", "Lima", "Porto", "Cairo", "Quito", "Turin", "Hanoi", "Dakar", "Perth", "Kyoto"]
SMALL = {"model.parser.hidden_size": 48, "model.parser.embedding_size": 32}


def pairs(template, form):
    return [{"utterance": template.format(c), "program": f'({form} "{c}")'} for c in CITIES]


def steps(supervised, final):
    stages = {"supervised": supervised, "final": final}
    return {
        f"trainer.stages.{stage}.{key}": value
        for stage, count in stages.items()
        for key, value in {"max_epochs": 1, "steps": count, "learning_rate": 0.01}.items()
    }


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    rows = pairs("hotels in {}", "hotels") + pairs("how big is {}", "size")
    labels = write_jsonl(folder / "pairs.jsonl", rows)
    script("init", folder, "--language=sexpression", "--labelled", labels, "--encoder=none")
    script("train", folder / "config.jsonnet", "-s", folder / "run", "-o", SMALL | steps(50, 4))
    return folder


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(path):
    return list(csv.DictReader(Path(path).open(encoding="utf-8-sig", newline="")))


def test_only_what_a_person_has_filled_in_is_learnt(first, capsys, caplog):
    new = pairs("will it rain near {} today", "weather")
    pool = [row["utterance"] for row in new] + ["=HYPERLINK(1)", "Hotels in Oslo.", "hotels in Å"]
    Path("pool.txt").write_text("\n".join(random.Random(0).sample(pool, len(pool))), "utf-8")
    archive, earlier = first / "run" / "model.tar.gz", ("--labelled", first / "pairs.jsonl")
    script("suggest", archive, "pool.txt", "-n", 20, *earlier, "--output-file", "next.csv")
    rows = table("next.csv")
    assert len(rows) == 12 and all(row["draft"] and not row["program"] for row in rows)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    with pytest.raises(SystemExit, match="has learnt these labels already"):
        script("init", "second", "--from", archive, *earlier, "--labelled", "next.csv")

    answers = {row["utterance"]: row["program"] for row in new}
    with open("next.csv", "w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows({**row, "program": answers.get(row["utterance"], "")} for row in rows)
    with pytest.raises(SystemExit, match="holds labels"):
        script("suggest", archive, "pool.txt", "--output-file", "next.csv")
    script("init", "second", "--from", archive, *earlier, "--labelled", "next.csv")
    assert "next.csv: 2 drafts have no program yet" in caplog.text
    script("train", "second/config.jsonnet", "-s", "second/run", "-o", steps(24, 4))
    assert "on 3 held-out labels" in capsys.readouterr().out
    metrics = json.loads(Path("second/run/metrics.json").read_text())
    assert (metrics["labelled"], metrics["validation_copies"]) == (30, 0)

    Path("second/start.th").unlink()
    parser = semisup_parsing.load("second/run/model.tar.gz")
    parsed = parser.parse(["will it rain near Bonn today", "how big is Bonn"])
    assert [each.program for each in parsed] == ['(weather "Bonn")', '(size "Bonn")']


def test_the_start_is_the_earlier_parser(first):
    labels = write_jsonl(Path("new.jsonl"), pairs("map of {}", "map") + pairs("see {}", "hotels"))
    dev = write_jsonl(Path("dev.jsonl"), pairs("hotels in {}", "hotels"))
    script("init", "second", "--from", first / "run", "--labelled", labels, "--dev", dev)
    still = {**steps(1, 1), "trainer.stages.supervised.learning_rate": 0}
    script("train", "second/config.jsonnet", "-s", "run", "-o", still)
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert (metrics["best_validation_accuracy"], metrics["validation_copies"]) == (1, 10)


def test_a_parser_of_format_1_can_be_gone_on_from():
    archive, labels = FIXTURES / "archives/format-1-python.tar.gz", FIXTURES / "python/pairs.jsonl"
    with pytest.raises(SystemExit, match="does not say which labels it has learnt; add --dev"):
        script("init", "second", "--from", archive, "--labelled", labels)
    script("init", "second", "--from", archive, "--labelled", labels, "--dev", labels)
    script("train", "second/config.jsonnet", "-s", "run", "-o", steps(1, 1))
    assert semisup_parsing.load("run").parse(["stop"])[0].confidence is not None
