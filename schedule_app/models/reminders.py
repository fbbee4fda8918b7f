from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from schedule_app.states import OPEN, Status
from tasks_app.models import MAX_TITLE_CHARS, Priority, Task


class Channel(models.TextChoices):
    TELEGRAM = "telegram", _("Telegram")
    EMAIL = "email", _("Email")
    TERMINAL = "terminal", _("Terminal")


CHATS = (Channel.TELEGRAM, Channel.TERMINAL)


def channel_choices() -> list[tuple[str, Any]]:
    """A function, so that a new channel needs no migration."""
    from schedule_app.channels.sender import all_senders  # Senders use these models.

    return list((dict(Channel.choices) | {name: one.label for name, one in all_senders().items()}).items())


class Origin(models.TextChoices):
    QUICK_COMMAND = "quick_command", _("Asked for directly")
    TASK = "task", _("From a task")
    RECURRING = "recurring", _("From a repeating task")
    PLAN = "plan", _("From the day plan")


class Answer(models.TextChoices):
    """Tells apart the ways of ending in `ignored`: skipped, never answered, or answered too late."""

    ACKNOWLEDGE = "acknowledge", _("Got it")
    SNOOZE = "snooze", _("Snoozed")
    SKIP = "skip", _("Skipped")
    SEEN = "seen", _("Seen")  # It stops the asking, but does not say that the thing is done.
    DONE = "done", _("Done")


class Ending(models.TextChoices):
    """Why a task's ring no longer wants an answer."""

    DONE = "done", _("Done")
    SKIPPED = "skipped", _("Skipped")
    MERGED = "merged", _("Left to the next one")
    MOVED = "moved", _("Moved")


class ScheduleItem(UserData):
    """One thing to be reminded of at one time, and how far the reminding has got."""

    schedule_item_id = ulid_primary_key()
    title = models.CharField(_("title"), max_length=MAX_TITLE_CHARS)
    reminder_prompt = models.TextField(_("context for the reminder"), blank=True)
    priority = models.CharField(_("priority"), max_length=6, choices=Priority, default=Priority.MEDIUM)
    created_at_utc = models.DateTimeField(_("created"), default=timezone.now)
    reminder_time_utc = models.DateTimeField(_("reminder time"), db_index=True)
    end_at_utc = models.DateTimeField(_("ends"), null=True, blank=True)  # Set on a block of the day plan.
    is_pinned = models.BooleanField(default=False)  # The user chose this block's time, so no repair moves it.
    origin = models.CharField(_("origin"), max_length=16, choices=Origin, default=Origin.QUICK_COMMAND)
    channel = models.CharField(_("channel"), max_length=8, choices=Channel.choices[:2], default=Channel.TELEGRAM)

    task = models.ForeignKey(
        Task, models.SET_NULL, null=True, blank=True, related_name="schedule_items", verbose_name=_("task")
    )
    # The key of the ring that it stands for. A block of the plan has its occurrence's key here.
    source_key = models.CharField(max_length=100, blank=True)
    occurrence_key = models.CharField(max_length=19, blank=True)
    is_notice = models.BooleanField(default=False)
    ending = models.CharField(max_length=7, choices=Ending, blank=True)
    detail = models.CharField(_("detail"), max_length=200, blank=True)  # Such as when the event starts.
    missed_repeats = models.PositiveIntegerField(_("earlier repeats missed"), default=0)
    wording = models.TextField(_("the model's line"), blank=True)
    worded_at_utc = models.DateTimeField(null=True, blank=True)

    acknowledgment_status = models.CharField(_("state"), max_length=9, choices=Status, default=Status.PENDING)
    is_sent = models.BooleanField(_("was sent"), default=False)
    snoozed_until_utc = models.DateTimeField(_("snoozed until"), null=True, blank=True, db_index=True)
    last_reminded_at_utc = models.DateTimeField(_("last sent"), null=True, blank=True)
    answered_at_utc = models.DateTimeField(_("answered"), null=True, blank=True)
    answer = models.CharField(_("answer"), max_length=11, choices=Answer, blank=True)
    answered_by = models.CharField(_("answered by"), max_length=40, blank=True)
    raised_at_utc = models.DateTimeField(null=True, blank=True)  # When a plain reminder's miss was put to the user.
    retry_count = models.PositiveSmallIntegerField(_("repeats"), default=0)
    # Snoozing or moving starts a new round, which makes the buttons of earlier ones stale.
    round = models.PositiveIntegerField(default=0)
    step = models.PositiveSmallIntegerField(default=0)  # 0 is the first send; each escalation adds one.
    ladder = models.JSONField(default=dict, blank=True)  # The steps that this round began with, under its priority.
    # When the scheduler next has to act. Empty while a send is under way, and once the item is closed.
    next_action_at_utc = models.DateTimeField(null=True, blank=True, db_index=True)
    was_missed = models.BooleanField(default=False)  # Its first send came after downtime or an outage.

    class Meta:
        verbose_name = _("schedule item")
        verbose_name_plural = _("schedule items")
        indexes = [
            models.Index(fields=["acknowledgment_status", "reminder_time_utc"]),
            models.Index(fields=["task", "occurrence_key"]),
            models.Index(fields=["task", "source_key"], name="items_by_ring"),
            models.Index(fields=["task", "acknowledgment_status"]),
        ]

    @property
    def is_ring(self) -> bool:
        """Whether it is derived from a task, rather than a plain reminder or a block of the plan."""
        return bool(self.task_id) and "|" in self.source_key

    @property
    def is_block(self) -> bool:
        return self.origin == Origin.PLAN and self.end_at_utc is not None

    @property
    def wants_answer(self) -> bool:
        """Also after Amaya has given up, and after the user has merely seen it."""
        is_unanswered = self.acknowledgment_status == Status.IGNORED and not self.answer
        return not self.ending and (self.acknowledgment_status in OPEN or is_unanswered or self.answer == Answer.SEEN)

    @property
    def due_at(self) -> datetime:
        return self.snoozed_until_utc or self.reminder_time_utc


class Delivery(UserData):
    """One send of a reminder on one channel. It is committed before the send and marked after it."""

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")
        DROPPED = "dropped", _("No longer needed")

    delivery_id = ulid_primary_key()
    item = models.ForeignKey(ScheduleItem, models.CASCADE, related_name="deliveries")
    round = models.PositiveIntegerField()
    step = models.PositiveSmallIntegerField(_("step"))
    channel = models.CharField(_("channel"), max_length=20, choices=channel_choices)
    state = models.CharField(_("state"), max_length=7, choices=State, default=State.PENDING)
    created_at_utc = models.DateTimeField(_("created"))
    next_attempt_at_utc = models.DateTimeField()
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    last_error = models.CharField(_("last error"), max_length=400, blank=True)
    sent_at_utc = models.DateTimeField(_("sent at"), null=True, blank=True, db_index=True)
    late_by_seconds = models.FloatField(_("seconds late"), null=True, blank=True)  # On first sends only.
    # The message that carried it, as its buttons name it: the delivery's own id, or one that a digest shares.
    bundle_id = models.CharField(max_length=26, blank=True, db_index=True)
    message_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    receipt = models.CharField(max_length=100, blank=True, default="")  # A push service's name for the message.
    follow_up_at_utc = models.DateTimeField(null=True, blank=True, db_index=True)  # When to poll or withdraw it.

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        constraints = [models.UniqueConstraint(fields=["item", "round", "step", "channel"], name="one_delivery")]
        indexes = [models.Index(fields=["state", "channel", "next_attempt_at_utc"])]
