"""Opening a trained model and parsing with it, for `semisup_parsing.load` and the commands."""
