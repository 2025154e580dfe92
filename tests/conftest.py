import shutil

import hypothesis
import pytest
import torch

import semisup_parsing.plugin  # noqa: F401
from semisup_parsing.data.built_in import Sample
from tests.helpers import train

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None
)
hypothesis.settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a small run through every stage, whose training files are gone."""
    data = tmp_path_factory.mktemp("data")
    shutil.copytree(Sample.folder, data, dirs_exist_ok=True)
    run = tmp_path_factory.mktemp("trained") / "run"
    settings = {
        "train_data_path.labelled": str(data / "train.jsonl"),
        "train_data_path.unlabelled": str(data / "unlabelled.txt"),
        "validation_data_path": str(data / "dev.jsonl"),
        "data_loader.batch_size": 16,
        "model.parser.hidden_size": 96,
        "model.parser.embedding_size": 48,
        "model.parser.dropout": 0.1,
        "trainer.stages.prior": {"learning_rate": 0.02, "max_epochs": 25},
        "trainer.stages.supervised": {"learning_rate": 0.008, "max_epochs": 12},
        "trainer.stages.reconstructor": {"learning_rate": 0.02, "max_epochs": 6},
        "trainer.stages.joint": {"learning_rate": 0.001, "max_epochs": 1},
    }
    train(run, settings)
    shutil.rmtree(data)
    return run
