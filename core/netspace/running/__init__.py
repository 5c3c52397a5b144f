"""Where evaluation, workers and the store meet."""
