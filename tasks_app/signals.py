"""The seam through which tasks tells the schedule."""

from django.dispatch import Signal

# Sent inside the transaction, with `task_ids`, `now` and `deleting`. With `deleting` it comes just before the rows
# go, while whatever points at them can still be found; otherwise it comes after the change.
# A new task also comes whole, as `created`, which spares a large import some queries for each.
task_changed = Signal()
