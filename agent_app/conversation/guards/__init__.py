"""Checks on the model: what it may not do alone, must not do twice, and must not claim."""
