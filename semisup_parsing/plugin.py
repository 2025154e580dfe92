"""Importing this registers every part with AllenNLP, including any new file in these packages."""

from allennlp.common.util import import_module_and_submodules

for package in ("languages", "data", "models", "objectives", "training", "predictors", "commands"):
    import_module_and_submodules(f"semisup_parsing.{package}")
