"""
Measures the confidence of runs of `benchmarks.accuracy`, each with a prior that is fitted on the
dev splits of the other sets alone. Then it prints the prior that all of them give.

    python -m benchmarks.confidence runs/weather runs/reminder runs/lending runs/atis
"""

import argparse
import json
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import torch

from benchmarks.accuracy import records
from semisup_parsing.data.records import Record
from semisup_parsing.models.confidence.calibration import Calibration
from semisup_parsing.models.confidence.logistic import Weights, chances, fitted
from semisup_parsing.models.confidence.measures import accuracy_by_coverage, calibration_error
from semisup_parsing.models.confidence.prior import ON_TOPIC_BY_WORDS, PRIOR, Prior
from semisup_parsing.models.confidence.signs import Signs, signs_of
from semisup_parsing.models.prediction import Answer, answer_of
from semisup_parsing.predictors.archive import Archive, open_archive

type Case = tuple[Signs | None, bool]
"""`None` if there is no program; and whether it is right."""
type Evidence = dict[str, Any]

_DOMAINS = {
    "weather": ("topv2/weather:dev", "topv2/weather:test"),
    "reminder": ("topv2/reminder:dev", "topv2/reminder:test"),
    "pizza": ("pizza:train", "pizza:test"),
    "atis": ("atis:dev", "atis:test"),
    "geography": ("geography:train", "geography:test"),
}
_FROM_EACH_DOMAIN = 60
_OFF_TOPIC_SHARE = 0.25
_CASES_OF_A_RUN = 400
_CHOSEN = ("shortness", "origins")
"""No set has empty questions, or names that no linker knows, to fit these on."""


def cases(archive: Archive, some: Sequence[Record]) -> list[Case]:
    model, examples = archive.model, list(archive.reader.examples(some))
    beams, found = model.parse([each.utterance for each in examples]), []
    for example, beam in zip(examples, beams, strict=True):
        if not isinstance(answer := answer_of(example, beam), Answer):
            found.append((None, False))
            continue
        (signs,), gold = signs_of(model.parser.calibration.experience, [answer]), example.program
        is_right = bool(gold and gold.language.is_correct(answer.runnable[0].program, gold))
        found.append((signs, is_right))
    return found


def off_topic(name: str, split: str) -> list[Record]:
    texts, rng = list[str | None](), random.Random(0)
    for domain in sorted(_DOMAINS.keys() - {name}):
        own = records(_DOMAINS[domain][split == "test"])
        texts += [each.utterance for each in rng.sample(own, _FROM_EACH_DOMAIN)]
    return [Record("other", text) for text in texts]


def gather(folder: Path, splits: Sequence[str], device: int = -1) -> Evidence:
    task = json.loads((folder / "task.json").read_text("utf-8"))
    archive, name = open_archive(folder / "run", device), task["set"]
    held_out = torch.load(folder / "run/stages/confidence.th")["weights"]["cases"]
    evidence = {"set": name, "held_out": held_out}
    for split in task["judged_on"].keys() & splits:
        evidence[split] = cases(archive, list(archive.reader.records(task["judged_on"][split])))
        evidence[f"{split} off topic"] = cases(archive, off_topic(name, split))
    if "test" in splits:
        lines = Path(os.environ["SEMISUP_PARSING_DATA"], "lending/off_topic.txt").read_text("utf-8")
        evidence["chatter"] = cases(archive, [Record("other", x) for x in lines.splitlines()])
    return evidence


def answered(some: Sequence[Case]) -> tuple[list[Signs], list[bool]]:
    return [Signs(*signs) for signs, _ in some if signs], [right for signs, right in some if signs]


def fit_prior(runs: Sequence[Evidence], topic_signs: Weights = PRIOR.on_topic) -> Prior:
    """The signs, and how far a user's weights may stray, are those of the package."""
    runs = [run for run in runs if "dev" in run]
    signs, is_right = answered([case for run in runs for case in _evenly(run["dev"], 1)])
    others = (case for run in runs for case in _evenly(run["dev off topic"], _OFF_TOPIC_SHARE))
    strange, _ = answered(list(others))
    is_on_topic = [True] * len(signs) + [False] * len(strange)
    on_topic = fitted(*_vague(topic_signs), [*signs, *strange], is_on_topic)
    right = fitted(*_vague(PRIOR.right), signs, is_right, chances(on_topic, signs))
    return Prior(on_topic, right, PRIOR.deviations)


def _evenly(some: Sequence[Case], share: float) -> list[Case]:
    return random.Random(0).choices(some, k=round(share * _CASES_OF_A_RUN))


def _vague(weights: Weights) -> tuple[Weights, Weights]:
    means = {name: weights[name] if name in _CHOSEN else 0.0 for name in weights}
    return means, {name: float(name not in _CHOSEN) for name in weights} | {"bias": 10.0}


def figures(run: Evidence, prior: Prior, split: str) -> list[float]:
    calibration = Calibration.fit(None, *answered(run["held_out"]), prior)

    def confidences(some: Sequence[Case]) -> numpy.ndarray:
        found = iter(calibration.of_signs(answered(some)[0]))
        return numpy.array([next(found) if signs else 0.0 for signs, _ in some])

    own, is_right = confidences(run[split]), [right for _, right in run[split]]
    errors = 1 - accuracy_by_coverage(own, is_right)
    strange = [run[key] for key in (f"{split} off topic", "chatter") if key in run]
    return [
        100 * calibration_error(own, is_right),
        errors[len(errors) // 2] / errors[-1],
        *(100 * (confidences(some) < 0.5).mean() for some in strange),
    ]


def print_table(runs: Sequence[Evidence], split: str) -> None:
    print("| Set | Calibration error | Errors of the surer half | Other domains | Chatter |")
    for name in dict.fromkeys(run["set"] for run in runs):
        prior = fit_prior([run for run in runs if run["set"] != name])
        if own := [figures(x, prior, split) for x in runs if x["set"] == name and split in x]:
            print(f"| {name} |", *(f"{each:.2f} |" for each in numpy.mean(own, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    runs = [gather(folder, ["dev", arguments.split]) for folder in arguments.folders]
    print_table(runs, arguments.split)
    for weights in (*fit_prior(runs), fit_prior(runs, ON_TOPIC_BY_WORDS).on_topic):
        print({name: round(weight, 2) for name, weight in weights.items()})


if __name__ == "__main__":
    main()
