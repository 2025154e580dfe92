"""Parsing with a trained model, for `allennlp predict` and for `semisup_parsing.load`."""
