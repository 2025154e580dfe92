import json
from collections.abc import Mapping
from importlib import resources
from typing import Any

from semisup_parsing.starter.sizing import Sizing


def usual_parser(encoder: str | None, size: Sizing) -> dict[str, Any]:
    return {
        "type": "transition_parser",
        "beam_size": 10,
        "beam_margin": 6,
        "pretrained_encoder": encoder,
        "dropped_share": 0.17,
        "frozen_share": 0.34,
        "hidden_size": size.hidden_size,
        "spans": True,
        "coverage": True,
        "embedding_dropout": 0.2,
        "word_dropout": 0.2,
        "mention_dropout": 0.3,
    }


def config_text(
    language: Mapping[str, Any],
    columns: Mapping[str, str],
    paths: Mapping[str, Any],
    size: Sizing,
    parser: Mapping[str, Any],
    teacher: str | None,
    skip_bad_lines: bool,
    start: str | None,
) -> str:
    """Jsonnet that imports nothing, except a Lark grammar from `grammar.lark` beside it."""
    import jinja2  # here, since loading the plugin must be quick

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    environment.filters["name"] = lambda key: key if key.isidentifier() else json.dumps(key)
    template = (resources.files(__package__) / "config.jsonnet.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        language=language,
        columns=columns,
        paths=paths,
        size=size,
        skip_bad_lines=skip_bad_lines,
        parser=parser,
        start=start,
        teacher=teacher,
    )
