"""Importing this registers every part with AllenNLP, including any new file in these packages."""

import importlib
import pkgutil

from semisup_parsing.memory import importing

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

# Not by AllenNLP's helper, which lets files in the current folder stand in for our libraries.
with importing():
    from semisup_parsing.commands.errors import shorten_errors_of_allennlp

    for name in _PACKAGES:
        package = importlib.import_module(f"semisup_parsing.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
shorten_errors_of_allennlp()
