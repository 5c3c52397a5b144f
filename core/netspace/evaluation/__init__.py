"""Evaluate distances on pairs of graphs. Nothing here knows of SQL or of processes."""
