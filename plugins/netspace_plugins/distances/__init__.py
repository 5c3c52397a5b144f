"""Graph distances, a package each, with the descriptors and metrics that only it uses."""
