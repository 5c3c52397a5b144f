"""The ensembles, descriptors, metrics, distances and readers that come with netspace."""
