import itertools
import json
import struct

import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from semisup_parsing.errors import InputError
from semisup_parsing.objectives.structvae import StructVae
from semisup_parsing.training.run_folder import RunFolder
from semisup_parsing.training.stage_loop import StageLoop
from tests.helpers import (
    PAIRS,
    STAGES,
    TINY,
    allennlp,
    read_jsonl,
    same_weights,
    train,
    weights_of,
    write_jsonl,
)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken") / "run"
    train(folder, TINY)
    return folder


def history_of(folder):
    return json.loads((folder / "history.json").read_text())


def test_one_run_trains_every_stage_and_reports_dev_before_and_after_the_joint_one(trained):
    metrics = json.loads((trained / "metrics.json").read_text())
    assert tuple(history_of(trained)) == STAGES
    assert 0.7 < metrics["supervised_validation_accuracy"] <= metrics["joint_validation_accuracy"]
    assert metrics["best_validation_accuracy"] == metrics["joint_validation_accuracy"]


def test_tensorboard_steps_rise_across_the_stages(unbroken):
    content, losses = next((unbroken / "log").iterdir()).read_bytes(), []
    while content:
        (size,) = struct.unpack("<Q", content[:8])
        event, content = Event.FromString(content[12 : 12 + size]), content[16 + size :]
        losses += [(v.tag, event.step) for v in event.summary.value if "training_loss" in v.tag]
    tags, steps = zip(*losses, strict=True)
    assert [tag.split("/")[0] for tag in tags[::2]] == list(STAGES)
    assert list(steps) == sorted(set(steps))


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("finished_epochs", [0, 1])
def test_recovery_ends_like_an_unbroken_run(
    tmp_path, monkeypatch, unbroken, stage, finished_epochs
):
    save = RunFolder.save

    def fail(folder, name, state):
        if name == f"stages/{stage}{'' if finished_epochs else '.checkpoint'}.th":
            raise OSError("the power is cut")
        save(folder, name, state)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr(RunFolder, "save", fail)
        train(tmp_path, TINY)
    train(tmp_path, TINY, "--recover")
    assert same_weights(tmp_path, unbroken)
    assert [len(rows) for rows in history_of(tmp_path).values()] == [2] * 5


def test_an_interrupted_run_archives_its_best_parser(tmp_path, monkeypatch, unbroken):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(StructVae, "forward", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, TINY)
    supervised = torch.load(unbroken / "stages" / "supervised.th")["weights"]
    name = "search.decoder.recurrent.weight"
    assert torch.equal(weights_of(tmp_path)[f"parser.{name}"], supervised[f"part.{name}"])
    assert (tmp_path / "model.tar.gz").exists()


def test_the_seed_is_one_setting(tmp_path, unbroken):
    train(tmp_path, {**TINY, "data_loader.seed": 2})
    assert not same_weights(tmp_path, unbroken)


def test_pretraining_is_taken_from_an_earlier_run_on_the_same_data(tmp_path, unbroken):
    never = {f"trainer.stages.{stage}": {"max_epochs": 0} for stage in STAGES[:-1]}
    settings = {**TINY, **never, "trainer.pretrained": str(unbroken)}
    train(tmp_path / "same", settings)
    assert same_weights(tmp_path / "same", unbroken)
    with pytest.raises(InputError, match="trained with other data"):
        train(tmp_path / "other", {**settings, "data_loader.labelled": 8})


def test_the_supervised_objective_trains_the_same_parser_and_nothing_else(tmp_path, unbroken):
    train(tmp_path, {**TINY, "trainer.objective": "supervised"})
    assert list(history_of(tmp_path)) == ["supervised"]
    losses = [history_of(run)["supervised"][-1]["validation_loss"] for run in (tmp_path, unbroken)]
    assert losses[0] == losses[1]


def test_a_bad_label_stops_training_before_it_starts_unless_it_is_to_be_skipped(tmp_path):
    rows = [*read_jsonl(PAIRS), {"utterance": "broken", "program": "x = ("}]
    settings = {**TINY, "train_data_path.labelled": str(write_jsonl(tmp_path / "a.jsonl", rows))}
    with pytest.raises(InputError, match=r"skip_bad_lines.*\n.*a.jsonl:13: not valid Python"):
        train(tmp_path / "strict", settings)
    assert not (tmp_path / "strict" / "stages").exists()
    metrics = train(tmp_path / "lenient", {**settings, "data_loader.skip_bad_lines": True})
    assert metrics["labelled"] == 12


def test_steps_that_are_not_finite_are_skipped_and_too_many_stop_the_run(tmp_path, monkeypatch):
    forward, factors = StructVae.forward, iter([1, torch.nan, 1, *[torch.inf] * 3])
    monkeypatch.setattr(StructVae, "forward", lambda *given: forward(*given) * next(factors))
    with pytest.raises(InputError, match="joint, epoch 2: the gradient was not finite in 3 steps"):
        train(tmp_path, TINY)
    (epoch,) = history_of(tmp_path)["joint"]
    assert epoch["skipped_steps"] == 1 and epoch["validation_loss"] < 100


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train_data_path.unlabelled": None}, "needs `train_data_path.unlabelled`"),
        ({"trainer.stages.jiont": {}}, "no stage 'jiont'"),
        ({"model.precision": "fp8"}, "precision is 'auto', 'fp32' or 'bf16'"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path, {**TINY, **settings})


def test_a_joint_stage_that_only_does_harm_leaves_the_supervised_parser(tmp_path):
    settings = {
        # Good enough that a ruined parser cannot beat it by luck.
        "trainer.stages.supervised": {"max_epochs": 20, "learning_rate": 0.03, "average_steps": 0},
        "trainer.stages.joint": {"max_epochs": 2, "learning_rate": 5.0},
    }
    metrics = train(tmp_path, {**TINY, **settings})
    assert metrics["supervised_validation_accuracy"] > 0.25
    assert history_of(tmp_path)["joint"][-1]["validation_loss"] > metrics["best_validation_loss"]
    assert metrics["best_validation_loss"] == metrics["supervised_validation_loss"]
    allennlp("evaluate", tmp_path / "model.tar.gz", PAIRS, "--output-file", tmp_path / "dev.json")
    loss = json.loads((tmp_path / "dev.json").read_text())["loss"]
    assert loss == pytest.approx(metrics["supervised_validation_loss"])


@pytest.mark.parametrize("later_wins_ties", [False, True])
def test_a_joint_stage_as_accurate_as_its_start_wins_only_if_later_wins_ties(
    tmp_path, monkeypatch, later_wins_ties
):
    losses = itertools.count(1.0)
    monkeypatch.setattr(StageLoop, "_validate", lambda _: {"accuracy": 0.5, "loss": next(losses)})
    joint = {"max_epochs": 2, "later_wins_ties": later_wins_ties}
    metrics = train(tmp_path, {**TINY, "trainer.stages.joint": joint})
    last = history_of(tmp_path)["joint"][-1]["validation_loss"]
    assert metrics["best_validation_loss"] == (last if later_wins_ties else last - 2)


@pytest.mark.parametrize("objective", ["supervised", "structvae"])
def test_a_final_stage_learns_the_held_out_labels_and_reports_nothing_on_them(tmp_path, objective):
    settings = {
        **TINY,
        "validation_data_path": None,
        "data_loader.held_out": 0.3,
        "data_loader.learn_held_out": True,
        "trainer.objective": objective,
        "trainer.stages.final": {"max_epochs": 6, "learning_rate": 0.01},
    }
    metrics = train(tmp_path, settings)
    *_, before, final = history_of(tmp_path).values()
    assert (before[-1]["steps"], final[-1]["steps"]) == (2, 3)
    assert final[-1]["validation_loss"] < 0.8 * metrics["best_validation_loss"]
    assert [name for name in metrics if name.startswith("final")] == ["final_epochs"]
    allennlp("report", tmp_path)
