"""Trains and tests a grid of configs, on every core, and resumably."""
