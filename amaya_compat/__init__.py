"""Serves released names that have moved or gone: the table in moves.txt, and the adapters beside it.

Nothing in the project imports this package. `amaya_site.old_names` loads it when an old name is asked for.
"""
