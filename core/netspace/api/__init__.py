"""A module for each question. Each picks pairs, calls the engine and returns a table."""
