"""Metrics that several distances share."""
