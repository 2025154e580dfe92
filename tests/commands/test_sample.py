import re

import pytest

from tests.helpers import TINY, allennlp, python_meaning, read_jsonl, train


def test_samples_are_seeded_programs_with_utterances(trained, tmp_path, capsys):
    def sample(seed):
        path = tmp_path / "samples.jsonl"
        allennlp(
            "sample", trained / "model.tar.gz", "-n", 600, "--seed", seed, "--output-file", path
        )
        return read_jsonl(path)

    samples = sample(1)
    report = re.search(
        r"600 of ([\d,]+) samples were well formed \((.*)%\)", capsys.readouterr().err
    )
    assert float(report[2]) == pytest.approx(60_000 / int(report[1].replace(",", "")), abs=0.06)
    assert len(samples) == 600 and len({each["program"] for each in samples}) > 100
    assert all(python_meaning(each["program"]) and each["utterance"] for each in samples)
    with_names = [each for each in samples if "some_name" in each["program"]]
    assert sum("some_name" in each["utterance"] for each in with_names) > len(with_names) / 2
    assert samples == sample(1) != sample(2)


def test_a_model_without_a_trained_prior_is_refused(tmp_path):
    train(tmp_path, {**TINY, "trainer.objective": "supervised"})
    with pytest.raises(SystemExit, match="trained no prior"):
        allennlp("sample", tmp_path / "model.tar.gz")
