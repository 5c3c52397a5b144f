"""What a plugin can offer, and how the host finds it and turns names into things to run."""
