import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from tasks_app.models import MAX_NAME_CHARS, MAX_TITLE_CHARS


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Contact(UserData):
    """Someone who is told when the user does not confirm a task. They have no account."""

    class State(models.TextChoices):
        INVITED = "invited", _("Invited, and has not agreed yet")
        ACTIVE = "active", _("Has agreed")
        REMOVED = "removed"  # By the user.
        LEFT = "left"  # By their own choice, which the user cannot undo.

    contact_id = ulid_primary_key()
    name = models.CharField(max_length=MAX_NAME_CHARS)
    state = models.CharField(max_length=7, choices=State, default=State.INVITED)
    token = models.CharField(max_length=22, default=new_token)
    email = models.EmailField(blank=True)  # Empty for a contact on Telegram.
    telegram_user_id = models.BigIntegerField(null=True, blank=True)
    language = models.CharField(max_length=8)
    invited_at_utc = models.DateTimeField()
    agreed_at_utc = models.DateTimeField(null=True, blank=True)


class ContactMessage(UserData):
    """One message to a contact. It is committed before the send and marked after it."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        WELCOME = "welcome"
        GOODBYE = "goodbye"
        ALERT = "alert"
        CORRECTION = "correction"  # The all-clear was taken back.
        DONE = "done"
        CALLED_OFF = "called_off"  # An all-clear for what was skipped, paused, moved or deleted.

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        DROPPED = "dropped"

    contact_message_id = ulid_primary_key()
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="messages")
    kind = models.CharField(max_length=10, choices=Kind)
    # Copies, since an all-clear is still owed after the task has been deleted.
    task_key = models.CharField(max_length=26, blank=True)
    occurrence_key = models.CharField(max_length=19, blank=True)
    title = models.CharField(max_length=MAX_TITLE_CHARS, blank=True)
    due_at_utc = models.DateTimeField(null=True, blank=True)

    position = models.PositiveIntegerField(default=0)  # Among those about one occurrence, whatever the clock does.
    state = models.CharField(max_length=7, choices=State, default=State.PENDING, db_index=True)
    created_at_utc = models.DateTimeField(db_index=True)
    next_attempt_at_utc = models.DateTimeField()
    attempts = models.PositiveIntegerField(default=0)
    sent_at_utc = models.DateTimeField(null=True, blank=True)
