import re

import pytest

import semisup_parsing
from semisup_parsing.grammar import Tree
from semisup_parsing.languages.language import Language
from tests.helpers import ROOT, TINY, allennlp, train, write_jsonl


def test_the_manuals_language_executor_and_objective_train_and_predict(tmp_path):
    page = (ROOT / "docs" / "extending.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    rows = [{"utterance": f"add {n} and {n + 50}", "program": f"{n}+{n + 50}"} for n in range(24)]
    path = str(write_jsonl(tmp_path / "sums.jsonl", rows))
    settings = {
        **TINY,
        "dataset_reader.language": "sums",
        "model.language": {"type": "sums", "executor": "total"},
        "train_data_path.labelled": path,
        "train_data_path.unlabelled": path,
        "validation_data_path": path,
        "test_data_path": None,
        "vocabulary.min_count": {"words": 3, "primitives": 3},
        "trainer.objective": "confident",
        "trainer.stages.supervised": {"max_epochs": 8, "learning_rate": 0.02},
    }
    assert train(tmp_path / "run", settings)["joint_epochs"] == 2
    (prediction,) = semisup_parsing.load(tmp_path / "run").parse(["add 300 and 4000"])
    assert prediction.result == 4_300


def test_a_type_that_can_never_be_closed_is_refused(tmp_path):
    @Language.register("endless", exist_ok=True)
    class Endless(Language):
        asdl, primitives = "root = Stop | Go(loop loop)\nloop = Again(loop loop)", {}

        def parse(self, text):
            return Tree("Stop")

        def unparse(self, tree):
            return "stop"

    path = write_jsonl(tmp_path / "a.jsonl", [{"utterance": "a", "program": "b"}])
    with pytest.raises(SystemExit, match="no finite tree has the type 'loop'"):
        allennlp("check", path, "--language", "endless")
