"""Studies, which are sweeps and their figure described in TOML, and the scorecard built on them."""
