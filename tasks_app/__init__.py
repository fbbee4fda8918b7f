"""What needs doing: tasks, occurrences and outcomes, recurrence and time phrases."""

import amaya_site  # Its import hook serves the names that have moved.
