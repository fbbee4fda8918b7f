from django.db import models

from amaya_site.accounts.base import UserData


class DayScan(UserData):
    """A single row: every task reminder before this time has been given its schedule item."""

    scanned_until_utc = models.DateTimeField()
