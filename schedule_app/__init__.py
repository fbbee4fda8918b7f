import amaya_site  # noqa: F401  Its import hook serves the names that have moved.
