"""The seam through which tasks tells the schedule."""

from django.dispatch import Signal

# Sent inside the transaction, with `task_ids`, `now` and `deleting`. With `deleting` it comes just before the rows
# go, while whatever points at them can still be found; otherwise it comes after the change.
# A new task also comes whole, as `created`, which spares a large import some queries for each.
# After a flight east, `jumped` is how far the wall clock has leapt.
task_changed = Signal()

# Sent with `task_ids` and `now` before tasks are changed or their outcomes are read. Whatever has fallen due is put
# on record then, under the rule that it fell due by, even if Amaya was not running at the time.
task_catch_up = Signal()

# Sent with the `task` when Undo has brought it back, before `task_changed`.
task_undeleted = Signal()

ZONE_LEFT = "zone_left"  # An event, from which history knows what the clocks then said.
