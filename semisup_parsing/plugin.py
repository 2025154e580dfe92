"""Importing this registers every part with AllenNLP, including any new file in these packages."""

from allennlp.common.util import import_module_and_submodules

from semisup_parsing.commands.errors import shorten_errors_of_allennlp
from semisup_parsing.memory import collector_paused

_PACKAGES = (
    "linkers",
    "languages",
    "data",
    "models",
    "objectives",
    "training",
    "predictors",
    "commands",
)

with collector_paused():
    for package in _PACKAGES:
        import_module_and_submodules(f"semisup_parsing.{package}")
shorten_errors_of_allennlp()
