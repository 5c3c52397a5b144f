"""What a distance matrix shows: maps of networks, and periods in temporal ones."""
