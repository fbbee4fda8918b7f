"""A seeded run of faults against the real `runbot`: `python -m benchmarks.survival`."""
