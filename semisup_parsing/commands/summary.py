"""What `train` says when it ends."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semisup_parsing.models.confidence.measures import standard_error


def summary(run: Path) -> str:
    metrics, config = (
        json.loads((run / name).read_text("utf-8")) for name in ("metrics.json", "config.json")
    )
    return "\n".join([*_results(metrics), *_next_steps(run, config["train_data_path"])])


def _results(metrics: dict[str, Any]) -> Iterator[str]:
    if (accuracy := metrics.get("best_validation_accuracy")) is None:
        return
    count = metrics["best_validation_examples"]
    error = 100 * standard_error(accuracy, count)
    pairs = "dev pairs"
    if "labels_learnt_after_validation" in metrics:
        pairs = "held-out labels, which it then learnt too"
    yield f"Accuracy: {accuracy:.1%} (standard error {error:.1f}) on {count:,.0f} {pairs}."
    if "joint_rejected" in metrics:
        count = metrics["unlabelled"]
        source = f"The {count:,} unlabelled utterances" if count else "The programs"
        before, after = (metrics[f"{x}_validation_accuracy"] for x in ("supervised", "joint"))
        if metrics["joint_rejected"]:
            yield f"{source} did not help on those, so the supervised parser was kept."
        elif metrics.get("final_joint_rejected"):
            yield f"{source} made it forget labels, so the parser from before was kept."
        else:
            yield f"{source} added {100 * (after - before):+.1f} points, from {before:.1%}."
            if guesses := metrics.get("guesses_learnt_after_validation"):
                yield f"That was a trial. With all the labels, it then learnt {guesses:,} of them."
    if forms := metrics.get("weakest_forms"):
        each = (f"{name} ({wrong} of {total} wrong)" for name, (wrong, total) in forms.items())
        yield f"Weakest forms: {', '.join(each)}."


def _next_steps(run: Path, paths: Any) -> Iterator[str]:
    archive = str(run / "model.tar.gz")
    steps = {"To parse": ["predict", archive, "FILE"]}
    if (run / "history.json").exists():
        steps["To see the errors"] = ["report", str(run)]
    if isinstance(paths, dict) and (pool := paths.get("unlabelled")):
        labelled = paths["labelled"] if isinstance(paths["labelled"], list) else [paths["labelled"]]
        flags = [word for path in labelled for word in ("--labelled", path)]
        steps["To label more"] = ["suggest", archive, pool, *flags, "--output-file", "next.csv"]
    for purpose, words in steps.items():
        yield f"{purpose}:\n    semisup-parsing {shlex.join(words)}"
