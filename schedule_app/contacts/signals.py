from django.dispatch import Signal

# Sent with `now` before a contact is alerted. A receiver returns True if it holds input that the user has sent and
# Amaya has yet to act on, since that may be the confirmation.
unread_input_check = Signal()
