"""`results.jsonl`: one line for each finished cell."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from semisup_parsing.data.provenance import Provenance
from semisup_parsing.data.records import numbered_lines
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing
from semisup_parsing.sweep.grid import KEYS, Run, objective_name

RESULTS = "results.jsonl"

type Row = dict[str, Any]


def read_results(folder: Path) -> list[Row]:
    path, rows = folder / RESULTS, []
    for number, line in numbered_lines(path) if path.exists() else ():
        try:
            rows += [json.loads(line)] if line.strip() else []
        except ValueError:
            raise InputError(f"{path}:{number}: not a line of valid JSON") from None
    return rows


def append_result(folder: Path, cell: Run) -> Row:
    run = folder / "runs" / cell.name
    metrics = json.loads((run / "metrics.json").read_text("utf-8"))
    provenance = Provenance.of_run(run)
    loader = cell.config["data_loader"]
    row = {
        "objective": objective_name(cell.config),
        "labelled": metrics["labelled"],
        "seed": loader.get("seed", 1),
        "domain": loader.get("domain"),
        **{k.removeprefix("test_"): v for k, v in metrics.items() if k.startswith("test_")},
        "validation_accuracy": metrics["best_validation_accuracy"],
        "seconds": round(metrics["seconds"], 1),
        "settings": {
            key: value
            for key, value in (cell.settings or {}).items()
            if key not in KEYS.values() or isinstance(value, dict)
        },
        "run": f"runs/{cell.name}",
        "data": asdict(provenance)["sources"] if provenance else {},
        "config": cell.config,
    }
    lines = [json.dumps(each) + "\n" for each in [*read_results(folder), row]]
    with replacing(folder / RESULTS) as temporary:
        temporary.write_text("".join(lines), encoding="utf-8")
    return row
