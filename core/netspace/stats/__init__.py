"""Statistics of distance matrices: arrays and tables in, numbers out."""
