"""Random-graph models, a package each."""
