import json

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.models.confidence.logistic import chances, fitted
from semisup_parsing.models.confidence.measures import accuracy_by_coverage, calibration_error
from semisup_parsing.models.confidence.signs import Signs
from tests.commands.script import script
from tests.helpers import FIXTURES, read_jsonl


def test_the_calibration_error_has_ten_bins_of_equal_count():
    # The two least sure are both wrong, and share a bin. In each other bin, one of two is right.
    confidences = [0.1, 0.2, *[0.5] * 18]
    assert calibration_error(confidences, [False, False, *[True, False] * 9]) == pytest.approx(
        0.015
    )
    assert accuracy_by_coverage([0.2, 0.9, 0.5], [True, True, False]).tolist() == [1, 0.5, 2 / 3]


@given(st.integers(0, 100))
def test_the_fit_equals_scikit_learns(seed):
    rng = numpy.random.default_rng(seed)
    table = rng.normal(size=(60, len(Signs._fields)))
    signs, outcomes = list(map(Signs._make, table)), table[:, 0] + rng.normal(size=60) > 0
    names = Signs._fields[:3]
    weights = fitted(dict.fromkeys(names, 0.0), dict.fromkeys(names, 0.5), signs, outcomes)
    oracle = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-8).fit(table[:, :3], outcomes)
    expected = oracle.predict_proba(table[:, :3])[:, 1]
    assert chances(weights, signs) == pytest.approx(expected, abs=1e-4)


def test_right_predictions_are_surer_and_the_unsure_can_be_withheld(trained, tmp_path):
    rows_file, metrics_file = tmp_path / "rows.jsonl", tmp_path / "metrics.json"
    outputs = "--predictions-output-file", rows_file, "--output-file", metrics_file
    script("evaluate", trained / "model.tar.gz", "sample:test", *outputs)
    rows = read_jsonl(rows_file)
    confidences, is_right = (numpy.array([r[k] for r in rows]) for k in ("confidence", "correct"))
    assert confidences[is_right].mean() > confidences[~is_right].mean() + 0.15
    error = json.loads(metrics_file.read_text())["calibration_error"]
    assert error == pytest.approx(calibration_error(confidences, is_right))

    least = float(numpy.median(confidences))
    script("predict", trained, "sample:test", "--min-confidence", least, "--output-file", rows_file)
    for row, before in zip(read_jsonl(rows_file), rows, strict=True):
        is_withheld = row["confidence"] < least
        assert row["program"] == (None if is_withheld else before["program"])
        assert ("confidence" in row.get("error", "")) == is_withheld and row["hypotheses"]


def test_an_empty_question_and_one_on_another_subject_are_unsure(trained):
    texts = ["", "?", "what will the weather be like in Oslo tomorrow"]
    predictions = semisup_parsing.load(trained).parse(texts, min_confidence=0.5)
    assert [each.program for each in predictions] == [None] * 3
    assert predictions[0].confidence == 0


def test_a_model_without_a_confidence_cannot_abstain():
    parser = semisup_parsing.load(FIXTURES / "archives" / "format-1-python.tar.gz")
    assert parser.parse(["stop"])[0].confidence is None
    with pytest.raises(InputError, match="has no confidence"):
        parser.parse(["stop"], min_confidence=0.5)
