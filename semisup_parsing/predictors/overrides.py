"""Changes to the config of a trained model."""

import json
from collections.abc import Mapping
from datetime import date
from os import PathLike
from typing import Any

from allennlp.common.params import parse_overrides, with_overrides

from semisup_parsing.errors import InputError
from semisup_parsing.predictors.parts import with_type

_DATABASE = "model.language.database"


def all_overrides(
    overrides: Mapping[str, Any] | str | None,
    names: str | PathLike[str] | None = None,
    database: str | PathLike[str] | None = None,
    today: date | str | None = None,
) -> dict[str, Any]:
    """`overrides` may be JSON or Jsonnet. The others are keys of the model's language."""
    language = {"current_names": names, "database": database, "today": today and _day(today)}
    return {
        **(_parsed(overrides) if isinstance(overrides, str) else overrides or {}),
        **{f"model.language.{key}": str(value) for key, value in language.items() if value},
    }


def _parsed(text: str) -> dict[str, Any]:
    try:
        overrides = parse_overrides(text)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"the overrides are not JSON: {' '.join(str(error).split())}") from None
    if not isinstance(overrides, dict):
        raise InputError('the overrides must be an object, as in {"model.parser.beam_size": 5}')
    return overrides


def _day(today: date | str) -> str:
    try:
        return f"{date.fromisoformat(today) if isinstance(today, str) else today:%Y-%m-%d}"
    except ValueError:
        raise InputError(f"today is {today!r}; write it as YYYY-MM-DD") from None


def overridden(config: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A key may reach into a part that the config gives by its bare name."""
    for key, value in json.loads(json.dumps(dict(overrides), default=str)).items():
        *path, _ = key.split(".")
        section = config
        for name in path:
            if isinstance(section, dict) and name in section:
                section[name] = with_type(section[name])
                section = section[name]
        try:
            config = with_overrides(config, {key: value})
        except ValueError:
            raise InputError(f"`{key}` cannot be set: there is no `{'.'.join(path)}`") from None
    match config:
        case {"model": {"language": {"executor": {"database": _} as executor}}} if (
            _DATABASE in overrides
        ):
            executor["database"] = config["model"]["language"]["database"]
    return config
