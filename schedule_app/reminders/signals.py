from django.dispatch import Signal

# Sent inside the transaction that records a reminder's arrival in a chat, with `text`, `bundle_id` and `now`.
reminder_shown = Signal()

# Sent inside the transaction in which the user gives a block of the plan another time, with `now`.
block_moved = Signal()
