from django.db import models

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData


class Proposal(UserData):
    """A plan as it was shown, so that accepting it books what the user saw."""

    proposal_id = ulid_primary_key()
    day = models.DateField()
    days = models.PositiveSmallIntegerField(default=1)
    start_at_utc = models.DateTimeField()
    is_afresh = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=12)
    sittings = models.JSONField(default=list)  # Key, start, end and title of each, on the days not shown too.
    created_at_utc = models.DateTimeField()
    accepted_at_utc = models.DateTimeField(null=True, blank=True)
    unbooked = models.JSONField(default=dict)  # By key, the minutes that were left for a later plan.
