"""Gathers what the loopback servers took, and what Amaya stored, for the audit."""

import re
import time
from collections.abc import Iterator
from email.message import EmailMessage
from itertools import groupby
from typing import Any

from benchmarks.survival.audit import CHAT, CONTACT, Arrival, Ring, Send
from benchmarks.survival.faults import Faults

CONTACTS_FROM = 500_000  # A contact's chat is their user's plus this.
_KILL_WINDOW_SECONDS = (-1.5, 2)  # A killed worker's cluster lives on for a moment before it is replaced.


class StampedInbox(list[EmailMessage]):
    def append(self, mail: EmailMessage) -> None:
        mail["X-Arrived"] = str(time.time())
        super().append(mail)


def key_of(message: Any) -> str:
    """From the buttons that it was sent with, which later edits and its removal leave alone."""
    found = re.search(r"answer:(\w{26})", str(message.params.get("reply_markup")))
    return found[1] if found else ""


def arrivals(faults: Faults, topics: dict[str, int]) -> Iterator[Arrival]:
    def arrival(channel: str, owner: int, text: str, at: float, key: str, *, was_cut_off: bool = False) -> Arrival:
        before, after = _KILL_WINDOW_SECONDS
        is_near_a_kill = any(before < at - kill < after for kill in faults.kills)
        clock_was_ahead = any(start <= at <= end for start, end in faults.clock_ahead)
        return Arrival(channel, owner, text, at, key, was_cut_off or is_near_a_kill, clock_was_ahead)

    cut_off = set(map(id, faults.cut_off))
    for one in list(faults.amaya.telegram.messages):
        channel, owner = CONTACT if one.chat_id > CONTACTS_FROM else CHAT, one.chat_id % CONTACTS_FROM
        yield arrival(channel, owner, one.params["text"], one.at, key_of(one), was_cut_off=id(one.params) in cut_off)
    for mail in list(faults.amaya.mail.inbox):
        owner, key = int(mail["To"].partition("@")[0]), mail["Message-ID"].strip("< ").partition("@")[0]
        yield arrival("email", owner, mail.get_content(), float(mail["X-Arrived"]), key)
    for at, push in list(faults.ntfy.published):
        key = re.findall(r"(\w{26})-10\.", str(push["actions"]))[0]
        yield arrival("ntfy", topics[push["topic"]], f"{push['title']}\n{push['message']}", at, key)


def rings(user: Any) -> list[Ring]:
    from amaya_site.accounts.scope import user_scope
    from schedule_app.models import Delivery
    from tasks_app.occurrences import occurrence_get

    found = []
    with user_scope(user):
        stored = Delivery.objects.select_related("item__task").order_by("item__reminder_time_utc", "item", "round")
        for (item, _round), group in groupby(list(stored), key=lambda one: (one.item, one.round)):
            sends = [Send(one.step, one.channel, one.state, one.bundle_id, bool(one.last_error)) for one in group]
            occurrence = item.task and occurrence_get(item.task, item.occurrence_key)
            outcome = str(occurrence.outcome) if occurrence else "unreadable" if item.task else ""
            found.append(Ring(item.title, item.priority, sends, item.occurrence_key, outcome))
    return found


def owed_work(user: Any) -> tuple[int, set[str]]:
    """How many sends still wait, and which titles Amaya knows to have been snoozed."""
    from amaya_site.accounts.scope import user_scope
    from schedule_app.models import Delivery, ScheduleItem

    with user_scope(user):
        snoozed = ScheduleItem.objects.exclude(snoozed_until_utc=None).values_list("title", flat=True)
        return Delivery.objects.filter(state=Delivery.State.PENDING).count(), set(snoozed)
