"""From files and built-in data sets to batches of examples."""
