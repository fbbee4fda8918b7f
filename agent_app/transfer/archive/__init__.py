"""Amaya's own JSON: one user's settings, rows and files. It goes by Django's model metadata, so it covers new apps."""
