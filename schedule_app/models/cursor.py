from django.db import models

from amaya_site.accounts.user_data import UserData
from tasks_app.models import Task


class RingCursor(UserData):
    """How far the reconciler has got with one task, and when it must look again."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="cursor")
    reconciled_at_utc = models.DateTimeField()  # What fell due before this is on record.
    next_at_utc = models.DateTimeField(null=True, blank=True, db_index=True)
    fault = models.CharField(max_length=200, blank=True)  # Why the task cannot be expanded, if it cannot.
    needs_upgrade = models.BooleanField(default=False)  # Its rows are still in the first stored format.
