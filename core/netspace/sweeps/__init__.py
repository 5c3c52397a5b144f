"""Sweep distances over a grid of an ensemble's parameters."""
