"""Help for those who write plugins."""
