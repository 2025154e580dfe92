"""Semi-supervised semantic parsing, as an AllenNLP plugin."""

import importlib.util
import sys
from collections.abc import Mapping
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semisup_parsing.predictors.predictor import ParserPredictor

__version__ = "0.1.0"


def load(
    path: str | PathLike[str],
    cuda_device: int | Mapping[str, Any] = -1,
    overrides: Mapping[str, Any] | str | None = None,
    names: str | PathLike[str] | None = None,
    database: str | PathLike[str] | None = None,
    today: date | str | None = None,
) -> "ParserPredictor":
    """
    Opens a trained model: its `model.tar.gz`, or the folder of its run. `overrides` change keys of
    its config, such as `model.parser.beam_size`, and may also be given second. `names`, `database`
    and `today` replace those of its language.
    """
    # Imported here, so that `grammar` and `nn` can be used where AllenNLP is absent.
    require_allennlp()
    import semisup_parsing.plugin  # noqa: F401
    from semisup_parsing.predictors.archive import open_archive
    from semisup_parsing.predictors.overrides import all_overrides
    from semisup_parsing.predictors.predictor import ParserPredictor

    if not isinstance(cuda_device, int):
        overrides = cuda_device
        cuda_device = -1
    opened = open_archive(path, cuda_device, all_overrides(overrides, names, database, today))
    return ParserPredictor(opened.model, opened.reader)


def require_allennlp() -> None:
    """It is no declared dependency, since its own pins have no solution."""
    if not importlib.util.find_spec("allennlp"):
        remedy = f"{sys.executable} -m pip install --no-deps allennlp==2.10.1"
        raise ModuleNotFoundError(f"AllenNLP is missing; type: {remedy}", name="allennlp")
