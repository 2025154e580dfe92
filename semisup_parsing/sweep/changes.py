"""Notices that data has changed under a sweep that is resumed."""

from collections.abc import Sequence
from pathlib import Path

from cachetools import cached

from semisup_parsing.data.provenance import ChangedDataError, Provenance, has_stages
from semisup_parsing.data.sources import (
    Config,
    changed_path,
    digest,
    sources_from_json,
    sources_of,
)
from semisup_parsing.sweep.grid import Run
from semisup_parsing.sweep.results import read_results


def refuse_changed_data(folder: Path, cells: Sequence[Run]) -> None:
    """Checks each cell that has a result or has begun, and the pre-training that it shares."""
    sources_now = cached({}, key=_data_settings)(sources_of)
    recorded = {row.get("run"): row.get("data") for row in read_results(folder)}
    for run in (run for cell in cells for run in (cell, cell.pretraining) if run):
        path = folder / "runs" / run.name
        if data := recorded.get(f"runs/{run.name}"):
            if changed := changed_path(sources_from_json(data), sources_now(run.config)):
                raise ChangedDataError(changed, folder)
        elif has_stages(path) and (begun := Provenance.of_run(path)):
            begun.require(sources_now(run.config), folder)


def _data_settings(config: Config) -> str:
    """The same for cells that read the same files, which are then read once."""
    rest = {key: value for key, value in config.items() if key not in ("trainer", "data_loader")}
    return digest([rest, config["data_loader"].get("domain")])
