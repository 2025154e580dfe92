"""The chance that a prediction is right."""
