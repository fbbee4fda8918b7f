"""A reminder's states, and how it escalates when nobody answers. Pure data and functions."""

from enum import Enum, auto

from django.db import models
from django.utils.translation import gettext_lazy as _

from tasks_app.models import Priority


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    SENT = "sent", _("Sent")
    ACKED = "acked", _("Acknowledged")
    SNOOZED = "snoozed", _("Snoozed")
    ESCALATED = "escalated", _("Escalated")
    IGNORED = "ignored", _("Ignored")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Failed")  # No channel could carry it.


class Trigger(Enum):
    DELIVER = auto()
    FAIL = auto()
    ACKNOWLEDGE = auto()
    SNOOZE = auto()
    SKIP = auto()
    WAKE = auto()
    ESCALATE = auto()
    GIVE_UP = auto()
    MOVE = auto()
    CANCEL = auto()


_ONCE_DELIVERED = {
    Trigger.ACKNOWLEDGE: Status.ACKED,
    Trigger.SNOOZE: Status.SNOOZED,
    Trigger.SKIP: Status.IGNORED,
    Trigger.ESCALATE: Status.ESCALATED,
    Trigger.GIVE_UP: Status.IGNORED,
}
_UNTIL_FINAL = {Trigger.MOVE: Status.PENDING, Trigger.CANCEL: Status.CANCELLED}

TRANSITIONS: dict[Status, dict[Trigger, Status]] = {
    Status.PENDING: {Trigger.DELIVER: Status.SENT, Trigger.FAIL: Status.FAILED, **_UNTIL_FINAL},
    Status.SENT: {**_ONCE_DELIVERED, **_UNTIL_FINAL},
    Status.ESCALATED: {**_ONCE_DELIVERED, **_UNTIL_FINAL},
    Status.SNOOZED: {Trigger.WAKE: Status.PENDING, **_UNTIL_FINAL},
    Status.FAILED: {Trigger.WAKE: Status.PENDING, Trigger.DELIVER: Status.SENT, **_UNTIL_FINAL},
    Status.ACKED: {},
    Status.IGNORED: {},
    Status.CANCELLED: {},
}

AWAITING_ANSWER = (Status.SENT, Status.ESCALATED)
OPEN = tuple(status for status, moves in TRANSITIONS.items() if moves)


def next_status(status: str, trigger: Trigger) -> Status | None:
    """None when `trigger` is not allowed in `status`."""
    return TRANSITIONS[Status(status)].get(trigger)


class Medium(Enum):
    CHAT = auto()  # Telegram, or the terminal for a user who has no Telegram.
    EMAIL = auto()


HIGH_PRIORITY_REPEATS = 3

# The standard ladder: what is sent at each step after the first send. Silence after the last step ends in `ignored`.
LADDER: dict[Priority, list[set[Medium]]] = {
    Priority.HIGH: [{Medium.CHAT, Medium.EMAIL}] * (1 + HIGH_PRIORITY_REPEATS),
    Priority.MEDIUM: [{Medium.EMAIL}],
    Priority.LOW: [],
    Priority.NONE: [],
}
