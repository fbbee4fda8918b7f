from django.db import models

from amaya_site.accounts.user_data import UserData
from schedule_app.models.reminders import Channel


class OutboxMessage(UserData):
    """A chat message other than a reminder, or an edit or deletion of one, that has to reach the user."""

    class Action(models.TextChoices):
        SEND = "send"
        EDIT = "edit"
        DELETE = "delete"

    action = models.CharField(max_length=6, choices=Action, default=Action.SEND)
    channel = models.CharField(max_length=8, choices=Channel)
    content = models.JSONField(default=dict)
    key = models.CharField(max_length=100, blank=True, db_index=True)  # Posting under it again edits the message.
    message_id = models.BigIntegerField(null=True, blank=True)
    created_at_utc = models.DateTimeField()
    next_attempt_at_utc = models.DateTimeField(null=True, blank=True, db_index=True)  # Empty once it is out.
    expires_at_utc = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
