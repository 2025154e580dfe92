"""Linkers find the stretches of an utterance that stand for values. Any language can use any."""
