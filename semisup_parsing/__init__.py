"""Semi-supervised semantic parsing, as an AllenNLP plugin."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semisup_parsing.predictors.predictor import ParserPredictor

__version__ = "0.1.0"


def load(archive: "str | PathLike[str]", cuda_device: int = -1) -> "ParserPredictor":
    """Opens a trained model: its `model.tar.gz`, or the folder of its run."""
    # Imported here, so that `grammar` and `nn` can be used where AllenNLP is absent.
    import semisup_parsing.plugin  # noqa: F401
    from semisup_parsing.predictors.archive import load_predictor

    return load_predictor(archive, cuda_device)
