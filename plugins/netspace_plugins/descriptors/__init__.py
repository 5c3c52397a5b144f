"""Descriptors that several distances share."""
