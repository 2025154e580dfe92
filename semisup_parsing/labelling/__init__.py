"""Choosing what to label next, and saving the answers."""
