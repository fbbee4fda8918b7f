from datetime import datetime

from django.db import models

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from amaya_site.accounts.validators import validate_zone

__all__ = ["Trip"]


class Trip(UserData):
    """A change of time zone that lies ahead, and the change back. The row goes when both have been made."""

    trip_id = ulid_primary_key()
    zone = models.CharField(max_length=64, validators=[validate_zone])
    home_zone = models.CharField(max_length=64, validators=[validate_zone])
    arrives_at_utc = models.DateTimeField()
    returns_at_utc = models.DateTimeField(null=True, blank=True)
    has_begun = models.BooleanField(default=False)

    class Meta:
        ordering = ["arrives_at_utc"]

    @property
    def ends_at(self) -> datetime:
        return self.returns_at_utc or self.arrives_at_utc

    @property
    def next_change_at(self) -> datetime:
        return self.ends_at if self.has_begun else self.arrives_at_utc
