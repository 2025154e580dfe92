import json
import random
import sqlite3
from contextlib import closing

import pytest
import torch
from allennlp.common import Params
from allennlp.models.archival import load_archive

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.python import Python
from semisup_parsing.objectives.executions import GentleMml, RepulsionMml, SparseMml, TopKMml
from semisup_parsing.sweep.grid import plan
from tests.helpers import FIXTURES, ROOT, TINY, allennlp, read_jsonl, train, write_jsonl
from tests.models.encoders import tiny_encoder

CONFIG = ROOT / "training_config" / "execution_overnight.jsonnet"
ON_FIXTURES = {
    "train_data_path": dict.fromkeys(
        ["labelled", "unlabelled"], f"{FIXTURES}/overnight/{{domain}}.tsv"
    ),
    "vocabulary.min_count": {},
    "model.parser.dropout": 0.0,
    "model.parser.label_smoothing": 0.0,
    "model.parser.max_steps": 12,
    "trainer.stages.supervised": {"max_epochs": 30, "patience": 30, "learning_rate": 0.02},
}
COMBINED = {
    "type": "combined",
    "objectives": [{"type": "structvae", "weight": 0.1}, {"type": "sparse_mml"}],
}


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overnight") / "run"
    train(folder, {**ON_FIXTURES, "trainer.objective": "supervised"}, config=CONFIG)
    return folder


@pytest.mark.parametrize(
    "objective",
    ["self_training", "top_k_mml", "repulsion_mml", "gentle_mml", "sparse_mml", COMBINED],
)
def test_each_objective_trains(pretrained, tmp_path, objective):
    settings = {"trainer.objective": objective, "trainer.pretrained": str(pretrained)}
    metrics = train(tmp_path, {**ON_FIXTURES, **settings}, config=CONFIG)
    epochs = json.loads((tmp_path / "history.json").read_text())["joint"]
    assert [epoch["skipped_steps"] for epoch in epochs] == [0, 0]
    assert metrics["labelled"] == 16 and 0 < metrics["joint_validation_executable_share"] <= 1


def test_the_confidence_is_fitted_to_what_the_fitted_executor_finds_right(tmp_path, monkeypatch):
    monkeypatch.setattr(Language, "is_correct", lambda self, *_: bool(self.executor))
    train(tmp_path, {**ON_FIXTURES, "trainer.objective": "supervised"}, config=CONFIG)
    cases = torch.load(tmp_path / "stages" / "confidence.th")["weights"]["cases"]
    assert cases and all(is_right for _, is_right in cases)


@pytest.mark.parametrize("kind", [TopKMml, RepulsionMml, GentleMml])
def test_the_programs_that_are_left_unscored_hardly_change_the_gradient(pretrained, kind):
    model = load_archive(pretrained / "model.tar.gz").model.eval()
    language = model.parser.language
    utterances = list(map(language.utterance, ["alice", "date of meetings", "how many of bob"] * 2))
    beams = model.parser.parse(utterances, 32)
    beams[3:] = ([each for each in beam if language.runs(each.program)] for beam in beams[3:])

    def gradient(objective):
        model.zero_grad()
        objective.loss(model, utterances, beams).backward()
        return torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])

    usual, whole = kind(), kind()
    whole.needed = lambda beam, language: beam
    assert any(len(usual.needed(x, language)) < len(whole.needed(x, language)) for x in beams)
    assert (gradient(usual) - gradient(whole)).norm() < 0.01 * gradient(whole).norm()


@pytest.mark.parametrize("kind", [SparseMml, GentleMml])
def test_the_shorter_search_finds_all_that_is_needed_of_the_whole_beam(pretrained, kind):
    parser, objective = load_archive(pretrained / "model.tar.gz").model.parser, kind()
    objective.margin = min(objective.margin, 3)  # this small parser is never surer than that
    lines = (FIXTURES / "overnight" / "calendar.tsv").read_text().splitlines()
    texts, rng = [line.split("\t")[0] for line in lines], random.Random(0)
    jumbled = [" ".join(rng.sample(" ".join(texts).split(), 4)) for _ in range(100)]
    utterances = list(map(parser.language.utterance, texts + jumbled))
    shorter, whole = objective.beams(parser, utterances), parser.parse(utterances, 16)

    def needed(beam):
        return {each.program.text for each in objective.needed(beam, parser.language)}

    assert list(map(needed, shorter)) == list(map(needed, whole))
    assert sum(map(len, shorter)) < sum(map(len, whole))


def test_the_papers_protocol_learns_every_label_and_keeps_the_last_weights(tmp_path):
    paths = ON_FIXTURES["train_data_path"]
    settings = {
        "train_data_path": paths,
        "validation_data_path": paths["labelled"],
        "test_data_path": paths["labelled"],
        "model.parser.pretrained_encoder": str(tiny_encoder(tmp_path / "bert")),
        "model.parser.max_steps": 12,
        "trainer.stages.supervised.steps": 5,
        "trainer.stages.joint.max_epochs": 1,
        "trainer.stages.joint.steps": 2,
        "trainer.stages.joint.learning_rate": 1.0,  # which does harm
    }
    config = CONFIG.with_stem("execution_overnight_paper")
    (cell,) = plan(Params.from_file(config, json.dumps(settings)).as_dict(quiet=True), {})
    (tmp_path / "cell.json").write_text(json.dumps(cell.config))
    allennlp("train", tmp_path / "cell.json", "-s", tmp_path / "run")
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["joint_validation_loss"] > metrics["supervised_validation_loss"]
    assert metrics["validation_copies"] == metrics["labelled"] == 16
    assert not metrics["joint_rejected"]


def test_a_prediction_is_the_best_program_that_runs_with_its_result(pretrained, tmp_path):
    (prediction,) = semisup_parsing.load(pretrained).parse(["agenda of alice"], beam_size=30)
    assert "( string attendee ) ( string = ) en.person.alice" in prediction.program
    assert prediction.to_json()["result"].startswith("(list (name en.meeting.")
    assert len(prediction.hypotheses) < 30
    allennlp("report", pretrained, "--output-file", tmp_path / "page.html")
    assert "share of the beam that runs" in (tmp_path / "page.html").read_text()


def test_an_objective_that_needs_an_executor_says_so_before_training(tmp_path):
    with pytest.raises(InputError, match="needs a language with an executor"):
        train(tmp_path, {**TINY, "trainer.objective": "top_k_mml"})


def test_a_users_executor_is_cached_and_its_exceptions_mean_failure():
    class Lengths(Executor):
        calls = 0

        def run(self, program):
            self.calls += 1
            return 1 / (len(program.text) - 1)

    language = Python(executor=Lengths())
    first, second, failing = map(language.program, ("ab", "cd", "e"))
    assert language.is_correct(first, second) and not language.is_correct(failing, failing)
    assert list(map(language.runs, (first, failing))) == [True, False]
    assert language.executor.calls == 3


def test_sql_from_check_to_prediction_with_a_database_that_has_moved(tmp_path, capsys):
    database, pairs = tmp_path / "restaurants.sqlite", str(FIXTURES / "sql" / "restaurants.tsv")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((FIXTURES / "sql" / "restaurants.sql").read_text())
    allennlp("check", pairs, "--language", "sql", "--database", database)
    assert "records are fine" in capsys.readouterr().out

    unseen = {"utterance": "areas", "program": "SELECT area FROM restaurant GROUP BY area"}
    test = str(write_jsonl(tmp_path / "test.jsonl", [unseen]))
    settings = {
        **ON_FIXTURES,
        "train_data_path": {"labelled": pairs, "unlabelled": pairs},
        "validation_data_path": pairs,
        "test_data_path": test,
        "evaluate_on_test": True,
        "data_loader.labelled": None,
        "model.language.database": str(database),
        "model.parser.max_steps": 40,
    }
    metrics = train(
        tmp_path / "run", settings, config=CONFIG.with_name("execution_geography.jsonnet")
    )
    assert metrics["best_validation_accuracy"] > 0.7
    assert (metrics["test_accuracy"], metrics["test_examples"]) == (0, 1)

    moved = {"model.language.database": str(database.rename(tmp_path / "moved.sqlite"))}
    question = write_jsonl(
        tmp_path / "in.jsonl", [{"utterance": "how many restaurants are in soho"}]
    )
    flags = ["--output-file", tmp_path / "out.jsonl", "--silent", "-o", moved]
    allennlp("predict", tmp_path / "run" / "model.tar.gz", question, *flags)
    assert read_jsonl(tmp_path / "out.jsonl")[0]["result"] == [[3]]
