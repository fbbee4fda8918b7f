from django.db import models

from amaya_site.accounts.user_data import UserData


class ChannelState(UserData):
    """Where one channel reaches the user, and how it has been faring. It holds secrets, so it is never exported."""

    channel = models.CharField(primary_key=True, max_length=20)
    address = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)  # In a row.
    failing_since_utc = models.DateTimeField(null=True, blank=True)
    failure_is_reported = models.BooleanField(default=False)
    trial_key = models.CharField(max_length=26, blank=True)  # Names the latest /test.
    trial_due_at_utc = models.DateTimeField(null=True, blank=True)  # Empty once it has been tried.
    trial_error = models.CharField(max_length=400, blank=True)
