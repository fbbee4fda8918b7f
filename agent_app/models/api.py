from django.db import models

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData

__all__ = ["AnsweredCall", "ApiToken"]


class ApiToken(UserData):
    """Lets a script call this user's tools. Only a hash of it is kept, and revoking it deletes the row."""

    token_id = ulid_primary_key()
    name = models.CharField(max_length=60, unique=True)
    token_hash = models.CharField(max_length=64, unique=True)
    is_read_only = models.BooleanField(default=False)
    created_at_utc = models.DateTimeField()
    used_at_utc = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at_utc", "token_id"]


class AnsweredCall(UserData):
    """The answer to a call that carried an idempotency key, kept so that a retry gets it again."""

    answered_call_id = ulid_primary_key()
    caller_id = models.CharField(max_length=26)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)  # Of the tool's name and arguments.
    status = models.PositiveSmallIntegerField()
    body = models.TextField()
    created_at_utc = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["caller_id", "key"], name="one_answer_for_each_key")]
