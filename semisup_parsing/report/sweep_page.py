"""What the page on a sweep shows."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from semisup_parsing.errors import InputError
from semisup_parsing.report import plots
from semisup_parsing.sweep.results import RESULTS, Row, read_results


def sweep_page(folder: Path) -> dict[str, Any]:
    results = read_results(folder)
    if not results:
        raise InputError(f"{folder / RESULTS} has no finished cell")
    settings = [_settings(row) for row in results]
    keys = list(dict.fromkeys(key for each in settings for key in each))
    varied = [key for key in keys if len({each.get(key) for each in settings}) > 1]
    columns = [key for key in keys if key in (*varied, "objective", "labelled")]

    groups: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row, own in zip(results, settings, strict=True):
        groups[tuple(own.get(key) for key in columns)].append(row)
    table = [
        {
            "settings": dict(zip(columns, values, strict=True)),
            "seeds": sorted(row["seed"] for row in rows),
            "accuracy": _mean_and_spread([100 * row["accuracy"] for row in rows]),
            "minutes": fmean(row["seconds"] for row in rows) / 60,
        }
        for values, rows in sorted(groups.items(), key=lambda group: list(map(_order, group[0])))
    ]
    # Each domain has its own number of labels, so the two are not crossed.
    crossed = [key for key in columns if key != "labelled" or "domain" not in varied]
    axes = [key for key in crossed if key != "objective"]
    figures = [
        (key, _figure(table, key, [k for k in crossed if k in (*varied, "objective")]))
        for key in axes
    ]
    return {"title": folder.resolve().name, "columns": columns, "table": table, "figures": figures}


def _settings(row: Row) -> dict[str, Any]:
    """Everything but the seed, as values that can be compared."""
    own = {key: row.get(key) for key in ("domain", "labelled", "objective")}
    own.update(row.get("settings", {}))
    return {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in own.items()}


def _order(value: Any) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (float("inf"), str(value))


def _mean_and_spread(values: Sequence[float]) -> tuple[float, float]:
    return fmean(values), stdev(values) if len(values) > 1 else 0.0


def _figure(table: Sequence[dict[str, Any]], x: str, keys: Sequence[str]) -> str:
    """Accuracy against `x`, with a line for each combination of the other `keys`."""
    curves: dict[str, dict[Any, tuple[float, float]]] = defaultdict(dict)
    for row in table:
        own = row["settings"]
        parts = [
            str(own[key])
            if key in ("objective", "domain")
            else f"{key.rpartition('.')[2]} {own[key]}"
            for key in keys
            if key != x
        ]
        curves[", ".join(parts)][own[x]] = row["accuracy"]
    return plots.accuracy_curves(curves, "number of labels" if x == "labelled" else x)
