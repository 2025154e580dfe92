"""
Builds a section of an archive's config. AllenNLP would import and call whatever a `type` names, so
the section is first held against the constructors' annotations, which AllenNLP goes by too.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from types import UnionType
from typing import Any, get_args, get_origin

from allennlp.common import Lazy, Params, Registrable
from allennlp.common.from_params import infer_params

from semisup_parsing.errors import InputError


def build(kind: Any, config: Mapping[str, Any], key: str, **given: object) -> Any:
    """`config[key]` as a `kind`, which is also handed the arguments that are `given`."""
    settings = deepcopy(with_type(config[key]))
    check_parts(kind, settings, key)
    return kind.from_params(Params(settings), **given)


def with_type(settings: Any) -> Any:
    """A bare name stands for a part with no other settings."""
    return {"type": settings} if isinstance(settings, str) else settings


def check_parts(annotation: Any, settings: Any, key: str) -> None:
    """Refuses `settings` unless each part in them is registered, and not by AllenNLP itself."""
    if settings is None:
        return
    if isinstance(settings, dict) and "_pretrained" in settings:
        raise InputError(f"`{key}._pretrained` is refused: an archive cannot open another")
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Lazy, UnionType):
        for alternative in arguments:
            check_parts(alternative, settings, key)
    elif hasattr(annotation, "from_params"):
        _check_part(origin or annotation, with_type(settings), key)
    else:
        for name, item, kind in _items(settings, arguments, origin is tuple):
            check_parts(kind, item, f"{key}.{name}")


def _items(
    settings: Any, kinds: tuple[Any, ...], has_kind_each: bool
) -> Iterator[tuple[object, Any, Any]]:
    """What a container holds, each with its name and its annotation."""
    if not kinds:
        return
    if isinstance(settings, dict):
        items = list(settings.items())
        yield from ((name, name, kinds[0]) for name in settings)  # a list is made of its keys
    else:
        items = list(enumerate(settings)) if isinstance(settings, list) else []
    for place, (name, item) in enumerate(items):
        is_own = has_kind_each and place < len(kinds) and kinds[place] is not ...
        yield name, item, kinds[place] if is_own else kinds[0 if has_kind_each else -1]


def _check_part(kind: Any, settings: Any, key: str) -> None:
    if not isinstance(settings, dict):
        raise InputError(f"`{key}` must be a name or an object")
    part, constructor = kind, None
    if issubclass(kind, Registrable):
        name = settings.get("type", kind.default_implementation)
        if name not in kind.list_available():
            raise InputError(
                f"`{key}` is refused: {name!r} is not a registered {kind.__name__}. If it is your "
                "own, add --include-package, or import its module before `load`"
            )
        part, constructor = kind.resolve_class_name(name)
    # Among AllenNLP's parts are some that fetch addresses, unpickle files and open other archives.
    if part.__module__.partition(".")[0] == "allennlp":
        raise InputError(f"`{key}` is refused: an archive cannot name AllenNLP's {part.__name__}")
    parameters = infer_params(part, constructor and getattr(part, constructor))
    for name, value in settings.items():
        annotation = parameters[name].annotation if name in parameters else None
        check_parts(annotation, value, f"{key}.{name}")
