import json
from collections.abc import Mapping
from importlib import resources
from typing import Any

from semisup_parsing.starter.sizing import Sizing


def config_text(
    language: Mapping[str, Any],
    columns: Mapping[str, str],
    paths: Mapping[str, str | None],
    size: Sizing,
    encoder: str | None,
    teacher: str | None,
    skip_bad_lines: bool,
) -> str:
    """Jsonnet that imports nothing, except a Lark grammar from `grammar.lark` beside it."""
    import jinja2  # here, since loading the plugin must be quick

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    template = (resources.files(__package__) / "config.jsonnet.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        language=language,
        columns=columns,
        paths=paths,
        size=size,
        skip_bad_lines=skip_bad_lines,
        encoder=encoder,
        teacher=teacher,
    )
