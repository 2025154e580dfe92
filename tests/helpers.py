import ast
import json
import os
import sys
import warnings
from pathlib import Path
from unittest import mock

import pytest
import torch

from semisup_parsing.commands.data_flags import fitted
from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"


def needs_data(name):
    folder = os.environ.get("SEMISUP_PARSING_DATA")
    present = folder and Path(folder, name).is_dir()
    return pytest.mark.skipif(not present, reason=f"SEMISUP_PARSING_DATA has no {name}/")


def python_meaning(text):
    """Python's own tree of a program, or of a fragment once it has a scaffold around it."""
    for before, after in [
        ("", ""),
        ("", "\n pass"),
        ("if _: pass\n", "\n pass"),
        ("try: pass\n", "\n pass"),
        ("", "\n pass\nfinally: pass"),
        ("", "\ndef _(): pass"),
    ]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(before + text.strip() + after)
            return ast.dump(tree).replace(", kind='u'", "")
        except SyntaxError:
            continue
    raise AssertionError(f"not Python: {text}")


def allennlp(*arguments):
    """The real command line, in this process, which saves its start-up time."""
    from allennlp.commands import main

    texts = [json.dumps(each) if isinstance(each, dict) else str(each) for each in arguments]
    with mock.patch.object(sys, "argv", ["allennlp", *texts]):
        main()


def adapted(language, texts):
    """`language`, as training on these programs would leave it."""
    return fitted(
        language, [Example.of(Record("test", "nothing", text), language) for text in texts]
    )


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


SAMPLE_CONFIG = ROOT / "training_config" / "structvae_sample.jsonnet"
PAIRS = FIXTURES / "python" / "pairs.jsonl"
PARTS = ("parser", "reconstructor", "prior", "utterance_model")
STAGES = ("prior", "utterance_model", "supervised", "reconstructor", "joint")
SMALL = {
    **{f"model.{part}.hidden_size": 32 for part in PARTS},
    **{f"model.{part}.embedding_size": 16 for part in PARTS},
    **{f"trainer.stages.{stage}": {"max_epochs": 2} for stage in STAGES},
    "model.precision": "fp32",
    "data_loader.batch_size": 4,
    "data_loader.unlabelled_batch_size": 3,
}
TINY = {
    **SMALL,
    "train_data_path.labelled": str(PAIRS),
    "train_data_path.unlabelled": str(FIXTURES / "python" / "utterances.txt"),
    "validation_data_path": str(PAIRS),
    "vocabulary.min_count": {},
    "model.parser.max_steps": 12,
}


def train(folder, settings, *flags, config=SAMPLE_CONFIG):
    """Trains a small model, and returns the run's metrics."""
    replaced = tuple(f"{key}." for key in settings)
    small = {key: value for key, value in SMALL.items() if not key.startswith(replaced)}
    allennlp("train", config, "-s", folder, "-o", {**small, **settings}, *flags)
    return json.loads((folder / "metrics.json").read_text())


def weights_of(folder):
    return torch.load(folder / "best.th")


def same_weights(first, second):
    first, second = weights_of(first), weights_of(second)
    return first.keys() == second.keys() and all(torch.equal(first[k], second[k]) for k in first)
