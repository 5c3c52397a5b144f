"""What every layer shares: errors, outcomes, keys, notation and safe output."""
