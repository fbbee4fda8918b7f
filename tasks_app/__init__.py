"""What needs doing: tasks, occurrences and outcomes, recurrence and time phrases."""

import amaya_site  # noqa: F401  Its import hook serves the names that have moved.
