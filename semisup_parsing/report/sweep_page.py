"""What the page on a sweep shows."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from allennlp.common import Params
from more_itertools import all_unique, map_reduce

from semisup_parsing.errors import InputError
from semisup_parsing.report import plots
from semisup_parsing.sweep.results import RESULTS, Row, read_results

_INCIDENTAL = ("data_loader.seed", "trainer.pretrained", "trainer.cuda_device")
"""The keys in which the cells of one mean may differ."""

type Settings = dict[str, Any]


def sweep_page(folder: Path) -> dict[str, Any]:
    results = read_results(folder)
    if not results:
        raise InputError(f"{folder / RESULTS} has no finished cell")
    settings = _telling_settings(folder, results)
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


def _telling_settings(folder: Path, results: Sequence[Row]) -> list[Settings]:
    """
    For each cell, what its sweep varied, and whatever else sets it apart from a cell with the same
    of that: several commands, with other overrides or other data, may have written to one folder.
    """
    settings = [_varied(row) for row in results]
    for details in (
        [_flat_config(folder, row) for row in results],
        [_data_digests(row) for row in results],
    ):
        groups = _alike(settings, details)
        keys = sorted({key for group in groups for key in _differing(group)})
        for own, detail in zip(settings, details, strict=True):
            own.update({key: detail.get(key) for key in keys if key not in own})
    # A repeated seed shows a difference that no config is left to name.
    if not all(all_unique(row["seed"] for row in rows) for rows in _alike(settings, results)):
        for own, row in zip(settings, results, strict=True):
            own["run"] = row.get("run")
    return settings


def _alike[T](settings: Sequence[Settings], items: Sequence[T]) -> list[list[T]]:
    """`items`, in groups whose settings are the same."""
    pairs = zip(settings, items, strict=True)
    groups = map_reduce(pairs, lambda pair: frozenset(pair[0].items()), lambda pair: pair[1])
    return list(groups.values())


def _differing(details: Sequence[Settings]) -> set[str]:
    """A cell of which nothing is known differs from none."""
    known = list(filter(None, details))
    return {key for one in known for key in one if any(one[key] != x.get(key) for x in known)}


def _varied(row: Row) -> Settings:
    own = {key: row.get(key) for key in ("domain", "labelled", "objective")}
    return _comparable(own | row.get("settings", {}))


def _flat_config(folder: Path, row: Row) -> Settings:
    """The rows of release 0.1 have no config, but their folders do."""
    config, path = row.get("config", {}), folder / row.get("run", "") / "config.json"
    if not config and path.exists():
        config = json.loads(path.read_text("utf-8"))
    flat = Params(config).as_flat_dict()
    return _comparable({key: value for key, value in flat.items() if key not in _INCIDENTAL})


def _data_digests(row: Row) -> Settings:
    return {f"{role} data": source["digest"][:8] for role, source in row.get("data", {}).items()}


def _comparable(settings: Settings) -> Settings:
    return {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in settings.items()}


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
