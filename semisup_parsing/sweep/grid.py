"""From one config and the settings to vary, to the runs of a sweep."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from allennlp.common.params import with_overrides

from semisup_parsing.data.built_in import BuiltInSet, for_domain
from semisup_parsing.data.sources import Config
from semisup_parsing.errors import InputError
from semisup_parsing.objectives.objective import Objective

KEYS = {
    "objective": "trainer.objective",
    "labelled": "data_loader.labelled",
    "seed": "data_loader.seed",
    "domain": "data_loader.domain",
}
"""The settings that have a column of their own in the results."""


@dataclass
class Run:
    name: str
    """Its folder. It ends in a hash of the config, so a changed config is a new run."""
    config: Config
    settings: dict[str, Any] | None = None
    """What sets a cell apart from the others. A run that only pre-trains has none."""
    pretraining: Run | None = None


def plan(config: Config, axes: Mapping[str, Sequence[Any]]) -> list[Run]:
    """A cell for each combination of values. Those that differ only after pre-training share it."""
    cells: dict[str, Run] = {}
    for values in product(*axes.values()):
        settings = dict(zip(axes, values, strict=True))
        cell = _with({**config, "evaluate_on_test": True}, settings)
        cell["test_data_path"] = _test_path(cell)
        if dev := cell.get("validation_data_path"):
            cell["validation_data_path"] = for_domain(dev, cell["data_loader"].get("domain"))
        name = _name(map(str, values), cell)
        cells[name] = Run(name, cell, settings)

    groups: dict[str, list[Run]] = {}
    for run in cells.values():
        groups.setdefault(_name(["pretraining"], _before_joint(run.config)), []).append(run)
    for name, group in groups.items():
        neediest = max(group, key=lambda run: len(Objective.of_config(run.config).needs))
        if len(group) > 1:
            objective = {KEYS["objective"]: neediest.config["trainer"]["objective"]}
            shared = Run(name, _with(_before_joint(neediest.config), objective))
            for run in group:
                run.pretraining = shared
    return list(cells.values())


def objective_name(config: Config) -> str:
    objective = config["trainer"].get("objective", "supervised")
    return objective if isinstance(objective, str) else objective.get("type", "structvae")


def _test_path(config: Config) -> str:
    """The config's own, or else the test split of the built-in set that it trains on."""
    domain, paths = config["data_loader"].get("domain"), config["train_data_path"]
    if path := config.get("test_data_path"):
        return for_domain(path, domain)
    labelled = str(for_domain(paths["labelled"] if isinstance(paths, dict) else paths, domain))
    if not BuiltInSet.find(labelled):
        raise InputError("a sweep needs the config's `test_data_path`, or --test")
    return f"{labelled.partition(':')[0]}:test"


def _with(config: Config, settings: Mapping[str, Any]) -> Config:
    for key, value in settings.items():
        if key == KEYS["objective"] and isinstance(value, str):
            if value == objective_name(config):
                continue  # and keep the config's own settings for it
            value = {"type": value}
        try:
            config = with_overrides(config, {key: value})
        except ValueError:
            raise InputError(f"the config has no place for the setting `{key}`") from None
    return config


def _before_joint(config: Config) -> Config:
    stages = {**config["trainer"].get("stages", {}), "joint": {"max_epochs": 0}}
    if "final" in stages:
        stages["final"] = stages["final_joint"] = stages["joint"]
    trainer = {**config["trainer"], "objective": "supervised", "stages": stages}
    return {**config, "trainer": trainer, "evaluate_on_test": False}


def _name(words: Any, config: Config) -> str:
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:8]
    return "-".join([*(re.sub(r"[^\w.]+", "_", word)[:24] for word in words), digest])
