from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from schedule_app.models import Channel

__all__ = ["ConversationMessage", "HeldCall", "InboxEntry", "LoadedGroup", "Turn"]

TURN_FINISHED = "turn_finished"  # A job that follows the conversation lists this in its `woken_by`.


class Turn(UserData):
    """The user's words with all that answered them, or one thing that Amaya said unasked. History is cut by turns."""

    turn_id = ulid_primary_key()
    started_at_utc = models.DateTimeField(_("started"), db_index=True)
    finished_at_utc = models.DateTimeField(_("finished"), null=True, blank=True)
    in_prompt = models.BooleanField(_("in the prompt"), default=True)
    smart = models.BooleanField(_("smart model"), default=False)
    media = models.JSONField(default=list, blank=True)  # The attachments that the model sees or hears, by name.
    removed_count = models.PositiveIntegerField(default=0)  # How many things the model has deleted or cancelled.

    class Meta:
        verbose_name = _("turn")
        verbose_name_plural = _("turns")
        indexes = [models.Index(fields=["in_prompt", "started_at_utc"])]


class ConversationMessage(UserData):
    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        TOOL = "tool"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="messages")
    role = models.CharField(_("role"), max_length=9, choices=Role)
    speaker = models.CharField(_("speaker"), max_length=128, blank=True)  # Named only in an imported chat log.
    content = models.TextField(_("text"), blank=True)
    calls = models.JSONField(_("tool calls"), default=list, blank=True)
    call_id = models.CharField(max_length=128, blank=True)
    reasoning = models.TextField(_("reasoning"), blank=True)
    replay = models.JSONField(default=dict, blank=True)
    at_utc = models.DateTimeField(_("time"), db_index=True)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        ordering = ["pk"]


class InboxEntry(UserData):
    """A message or button press, stored before its channel is told that it arrived."""

    class Lane(models.TextChoices):
        QUICK = "quick"  # Commands and buttons, which must not wait behind a model.
        TURN = "turn"

    external_id = models.CharField(max_length=64, unique=True)
    channel = models.CharField(max_length=8, choices=Channel)
    lane = models.CharField(max_length=5, choices=Lane)
    content = models.JSONField()
    message_id = models.BigIntegerField(null=True, blank=True, db_index=True)  # How an edit or a reply finds it.
    sent_at_utc = models.DateTimeField(db_index=True)
    received_at_utc = models.DateTimeField()
    handled_at_utc = models.DateTimeField(null=True, blank=True, db_index=True)
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, blank=True, related_name="inbox_entries")


class LoadedGroup(UserData):
    """A group of tools that this conversation has needed."""

    name = models.CharField(primary_key=True, max_length=64)
    used_at_utc = models.DateTimeField()


class HeldCall(UserData):
    """A tool call that waits for the user's tap."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="held_calls")
    name = models.CharField(max_length=64)
    arguments = models.TextField()
    lines = models.JSONField(default=list)  # What it would do, in the user's language.

    class Meta:
        ordering = ["pk"]
