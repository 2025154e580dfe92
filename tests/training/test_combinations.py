import json

import pytest

from tests.helpers import FIXTURES, ROOT, allennlp, read_jsonl, train

FORMS = str(FIXTURES / "atis" / "train.txt")
ON_FIXTURES = {
    "train_data_path": {"labelled": FORMS, "unlabelled": FORMS},
    "validation_data_path": FORMS,
    "test_data_path": FORMS,
    "data_loader.labelled": 20,
    "vocabulary.min_count": {},
    "model.parser.dropout": 0.0,
    "model.parser.max_steps": 30,
    "trainer.stages.supervised": {"max_epochs": 25, "learning_rate": 0.02},
}
TRIGRAMS = {"model.prior": {"type": "kneser_ney_prior"}}


@pytest.mark.parametrize(
    ("config", "settings"),
    [
        ("structvae_atis", {}),
        ("structvae_atis", {"trainer.objective": "structvae_paper"}),
        ("structvae_atis", {"trainer.objective": "self_training"}),
        ("structvae_atis", {"trainer.objective.baseline": "mlp", **TRIGRAMS}),
        ("best_atis", {"model.utterance_model": None, "model.parser.pretrained_encoder": None}),
        ("structvae_seq_atis", TRIGRAMS),
        ("structvae_seq_atis", {"model.prior": {"type": "lstm_prior"}}),
    ],
)
def test_parsers_priors_and_objectives_combine(tmp_path, config, settings):
    config = ROOT / "training_config" / f"{config}.jsonnet"
    metrics = train(tmp_path / "run", {**ON_FIXTURES, **settings}, config=config)
    assert metrics["joint_epochs"] == 2 and metrics["best_validation_accuracy"] > 0.5

    archive, output = tmp_path / "run" / "model.tar.gz", tmp_path / "output.json"
    allennlp("evaluate", archive, FORMS, "--output-file", output)
    assert json.loads(output.read_text())["accuracy"] == pytest.approx(
        metrics["best_validation_accuracy"]
    )
    allennlp("predict", archive, FORMS, "--use-dataset-reader", "--output-file", output, "--silent")
    assert read_jsonl(output)[8]["program"].startswith("( argmin $0 ( and ( flight $0 )")
