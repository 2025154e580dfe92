"""The semi-supervised trainer: its stages, their schedule and their checkpoints."""
