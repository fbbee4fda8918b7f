"""A task's rings: `derive` works them out, `selectors` finds them, and `reconcile` keeps the stored items in line."""
