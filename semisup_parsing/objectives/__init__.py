"""One `Objective` for each way of learning from unlabelled utterances."""
