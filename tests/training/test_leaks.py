"""What must change no weight. `test_built_in` has the files that Django's corpus leaves out."""

import random

import pytest
import torch

from tests.helpers import (
    PAIRS,
    TINY,
    read_jsonl,
    same_weights,
    train,
    weights_of,
    write_jsonl,
)

ROWS = read_jsonl(PAIRS)
OTHERS = [{"utterance": f"secret {n} of them", "program": f"secret({n})"} for n in range(5)]
LEVERS = {
    "train_data_path.programs": str(PAIRS),
    "model.reranker": {},
    "model.parser.coverage": True,
    "trainer.objective": {
        "type": "combined",
        "objectives": [{"type": "posterior"}, {"type": "back_translation", "batch_size": 3}],
    },
}


@pytest.mark.parametrize("levers", [{}, LEVERS], ids=["structvae", "levers"])
def test_the_test_file_and_the_programs_of_unlabelled_utterances(tmp_path, levers):
    drawn = random.Random(1).sample(range(len(ROWS)), 6)
    hidden = [row if i in drawn else {**row, "program": "secret("} for i, row in enumerate(ROWS)]
    for name, rows, test in (("real", ROWS, ROWS), ("hidden", hidden, OTHERS)):
        path = str(write_jsonl(tmp_path / f"{name}.jsonl", rows))
        settings = {
            "data_loader.labelled": 6,
            "train_data_path.labelled": path,
            "train_data_path.unlabelled": path,
            "test_data_path": str(write_jsonl(tmp_path / f"{name}_test.jsonl", test)),
            "evaluate_on_test": True,
        }
        assert train(tmp_path / name, {**TINY, **levers, **settings})["test_examples"] == len(test)
    assert same_weights(tmp_path / "real", tmp_path / "hidden")


def test_dev_sets_only_the_reranker_when_there_is_no_epoch_to_choose(tmp_path, monkeypatch):
    monkeypatch.setattr("semisup_parsing.training.stages.Joint.keeps_start_unless_beaten", False)
    once = {key: {"max_epochs": 1} for key in TINY if key.startswith("trainer.stages")}
    settings = {**TINY, **LEVERS, **once}
    for name, rows in (("real", ROWS), ("other", OTHERS)):
        dev = str(write_jsonl(tmp_path / f"{name}.jsonl", rows))
        train(tmp_path / name, {**settings, "validation_data_path": dev})
    real, other = weights_of(tmp_path / "real"), weights_of(tmp_path / "other")
    assert {name for name in real if not torch.equal(real[name], other[name])} <= {
        "reranker.weights"
    }
