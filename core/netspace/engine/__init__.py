"""The `Runner`, which samples, describes and evaluates over the workers and the store."""
