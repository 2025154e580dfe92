"""What a parser gets wrong, and whether it knows."""

from collections.abc import Sequence
from typing import Any

from semisup_parsing.data.examples import Example
from semisup_parsing.models.confidence.measures import accuracy_by_coverage, calibration_error
from semisup_parsing.models.errors_by_kind import forms_of, weakest
from semisup_parsing.models.neural_parser import NeuralParser
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.report import plots
from semisup_parsing.values.grounding import CONSTANT, COPIED

_ERRORS_SHOWN = 200
_KINDS_SHOWN = 15
_WAYS = {CONSTANT: "not in the utterance", COPIED: "copied from the utterance"}


def error_section(model: SemiSupervisedParser, examples: Sequence[Example]) -> dict[str, Any]:
    parser = model.parser
    predictions = parser.predictions(examples, model.parse([each.utterance for each in examples]))
    is_right = [each.is_correct(x) for each, x in zip(predictions, examples, strict=True)]
    errors: list[dict[str, Any]] = [
        {
            "utterance": example.record.utterance,
            "predicted": prediction.program or "",
            "confidence": prediction.confidence,
            "gold": example.program.text if example.program else example.problem,
        }
        for example, prediction, right in zip(examples, predictions, is_right, strict=True)
        if not right
    ]
    errors.sort(key=lambda each: -(each["confidence"] or 0))
    cases = [(x, right) for x, right in zip(examples, is_right, strict=True) if not x.error]
    by_form = weakest((forms_of(x.required_program, parser.language), right) for x, right in cases)
    by_value = weakest((_kinds_of_value(parser, x), right) for x, right in cases)
    section = {
        "error_count": len(errors),
        "errors": errors[:_ERRORS_SHOWN],
        "kinds": {"Form": by_form[:_KINDS_SHOWN], "Kind of value": by_value[:_KINDS_SHOWN]},
    }
    if parser.calibration:
        confidences = [each.confidence or 0.0 for each in predictions]
        accuracies = accuracy_by_coverage(confidences, is_right).tolist()
        section["coverage"] = plots.by_coverage(accuracies, sorted(confidences, reverse=True))
        section["calibration_error"] = calibration_error(confidences, is_right)
    return section


def _kinds_of_value(parser: NeuralParser, example: Example) -> list[str]:
    if not parser.derivable([example]):
        return ["in a form that no label has"]
    return [_WAYS.get(each.way, each.way) for each in parser.grounding(*example.pair).origins]
