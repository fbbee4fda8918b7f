"""Gathers what the loopback servers took, and what Amaya stored, for the audit."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage
from itertools import groupby
from typing import Any

from benchmarks.survival.faults import Faults
from benchmarks.survival.record import CHAT, CONTACT, EMAIL_CONTACT, Arrival, Attempt, Ring, Send, key_in

CONTACTS_FROM = 500_000  # A contact's chat, and the number in their address, is their user's plus this.


class StampedInbox(list[Any]):
    """Keeps each mail as an `Arrival`, since parsing all of them at each look would starve the servers."""

    def append(self, mail: EmailMessage) -> None:
        owner, key = int(mail["To"].partition("@")[0]), mail["Message-ID"].strip("< ").partition("@")[0]
        if owner > CONTACTS_FROM:
            super().append(Arrival(EMAIL_CONTACT, owner - CONTACTS_FROM, mail.get_content(), time.time()))
        else:
            super().append(Arrival("email", owner, mail.get_content(), time.time(), key))


def arrivals(faults: Faults) -> Iterator[Arrival]:
    for one in _taken(faults):
        clock_was_ahead = any(start <= one.at <= end for start, end in faults.clock_ahead)
        yield replace(one, clock_was_ahead=True) if clock_was_ahead else one


def _taken(faults: Faults) -> Iterator[Arrival]:
    cut_off = set(map(id, faults.cut_off))
    for one in list(faults.amaya.telegram.messages):
        channel, owner = CONTACT if one.chat_id > CONTACTS_FROM else CHAT, one.chat_id % CONTACTS_FROM
        yield Arrival(channel, owner, one.params["text"], one.at, key_in(one.params), id(one.params) in cut_off)
    yield from list(faults.amaya.mail.inbox)
    yield from faults.push.arrivals()


def rings(user: Any, attempts: dict[str, list[Attempt]], *, only_tasks: bool) -> list[Ring]:
    from amaya_site.accounts.scope import user_scope
    from schedule_app.models import Delivery

    found = []
    with user_scope(user):
        stored = Delivery.objects.select_related("item__task").order_by("item__reminder_time_utc", "item", "round")
        stored = stored.exclude(item__task=None) if only_tasks else stored
        for (item, _round), group in groupby(list(stored), key=lambda one: (one.item, one.round)):
            sends = [Send(one.step, one.channel, one.state, attempts[one.pk], bool(one.last_error)) for one in group]
            snoozed_until = item.snoozed_until_utc and item.snoozed_until_utc.timestamp()
            found.append(Ring(item.title, item.priority, sends, _outcome(item), item.occurrence_key, snoozed_until))
    return found


def _outcome(item: Any) -> str:
    from schedule_app.models import Answer
    from tasks_app.occurrences import occurrence_get

    if not item.task:
        return {Answer.ACKNOWLEDGE: "acked", Answer.SEEN: "seen"}.get(item.answer, str(item.acknowledgment_status))
    occurrence = occurrence_get(item.task, item.occurrence_key)
    return str(occurrence.outcome) if occurrence else "unreadable"


def backlog(user: Any, *, before: float, only_tasks: bool) -> int:
    """How many steps, sends and messages from the user Amaya knows that it still has to deal with."""
    from agent_app.models import InboxEntry
    from amaya_site.accounts.scope import user_scope
    from schedule_app.models import Delivery, ScheduleItem

    with user_scope(user):
        items = ScheduleItem.objects.exclude(task=None) if only_tasks else ScheduleItem.objects.all()
        steps = items.filter(next_action_at_utc__lt=datetime.fromtimestamp(before, UTC))
        sends = Delivery.objects.filter(state=Delivery.State.PENDING, item__in=items)
        unread = InboxEntry.objects.filter(handled_at_utc=None)
        unread = unread.filter(lane=InboxEntry.Lane.QUICK) if only_tasks else unread
        return steps.count() + sends.count() + unread.count()
