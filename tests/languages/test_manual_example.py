import re

import semisup_parsing
from semisup_parsing.grammar import Primitive, Tree
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Language
from tests.helpers import ROOT, TINY, train, write_jsonl


def test_the_manuals_language_and_executor_train_and_predict(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {each.__name__: each for each in (Language, Executor, Primitive, Tree)})
    rows = [{"utterance": f"add {n} and {n + 50}", "program": f"{n}+{n + 50}"} for n in range(24)]
    path = str(write_jsonl(tmp_path / "sums.jsonl", rows))
    settings = {
        **TINY,
        "dataset_reader.language": "sums",
        "model.language": {"type": "sums", "executor": "total"},
        "train_data_path.labelled": path,
        "validation_data_path": path,
        "test_data_path": None,
        "vocabulary.min_count": {"words": 3, "primitives": 3},
        "trainer.objective": "supervised",
        "trainer.stages.supervised": {"max_epochs": 8, "learning_rate": 0.02},
    }
    train(tmp_path / "run", settings)
    (prediction,) = semisup_parsing.load(tmp_path / "run").parse(["add 300 and 4000"])
    assert prediction.result == 4_300
