"""Distances between the graphs that a user brings: one pair, or all pairs of a set."""
