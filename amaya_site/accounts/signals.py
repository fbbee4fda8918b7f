"""The seams through which accounts tells the apps above it."""

from django.dispatch import Signal

# Sent in the new user's scope, before anyone else can see them.
user_created = Signal()

# Sent in the user's scope with `previous`, the old value of each changed field, and `now`.
settings_changed = Signal()

# Sent before a migration changes files that already hold data.
about_to_migrate = Signal()
