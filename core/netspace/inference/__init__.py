"""Significance: two groups of graphs against each other, and one pair against a null model."""
