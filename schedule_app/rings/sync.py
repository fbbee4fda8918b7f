"""Brings one task's stored items into line with its rings."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from amaya_site.text import shorten, when_text
from schedule_app import outbox
from schedule_app.models import Answer, Channel, Ending, Origin, ScheduleItem
from schedule_app.reminders import items as stored
from schedule_app.reminders.selectors import bundle_deliveries
from schedule_app.reminders.services import MAX_PROMPT_CHARS
from schedule_app.reminders.transitions import JOB, record
from schedule_app.rings.derive import Ring, ring_name
from schedule_app.rings.selectors import occurrence_rings
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.courses import dose_of, is_last_dose
from tasks_app.models import Outcome, Priority, Task, TaskKind
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import RECENT

_ENDINGS: dict[str, str] = {Outcome.DONE: Ending.DONE, Outcome.SKIPPED: Ending.SKIPPED}


def ring_items(task: Task, *, occurrence_keys: Iterable[str], ring_keys: Iterable[str] = ()) -> list[ScheduleItem]:
    """The task's open items, and all those of some of its occurrences and rings, oldest first."""
    items = _items_of(task.pk, list(occurrence_keys), list(ring_keys))
    return sorted((item for item in items if item.is_ring), key=lambda item: item.pk)


@prepared
def _items_of(task_id: str, occurrence_keys: list[str], ring_keys: list[str]) -> QuerySet[ScheduleItem]:
    wanted = Q(task=task_id, acknowledgment_status__in=OPEN) | Q(task=task_id, occurrence_key__in=occurrence_keys)
    return ScheduleItem.objects.filter(wanted | Q(task=task_id, source_key__in=ring_keys))


def by_occurrence(items: Iterable[ScheduleItem]) -> dict[str, list[ScheduleItem]]:
    found = defaultdict(list)
    for item in items:
        found[item.occurrence_key].append(item)
    return found


def items_follow(occurrence: Occurrence | None, items: list[ScheduleItem], *, now: datetime) -> None:
    """Closes, reopens, moves and rewords the items of one occurrence, which is None if the task no longer has it."""
    if occurrence is None:
        for item in items:
            item_withdraw(item, now=now, reason="task changed")
        return
    rings = {ring.key: ring for ring in occurrence_rings(occurrence)} if occurrence.is_open else {}
    for item in items:
        if occurrence.is_answered:
            _end(item, occurrence, now)
            continue
        if item.ending in _ENDINGS.values():
            _resume(item, occurrence, now)
        if item.acknowledgment_status not in OPEN:
            continue
        if occurrence.is_open:
            _follow_ring(item, occurrence, rings, now)
        elif item.acknowledgment_status in AWAITING_ANSWER:
            stored.item_give_up(item, now=now)
        else:
            ending = Ending.MERGED if occurrence.outcome == Outcome.MISSED else ""
            stored.item_cancel(item, now=now, reason=f"occurrence {occurrence.outcome}", ending=ending)


def item_withdraw(item: ScheduleItem, *, now: datetime, reason: str) -> None:
    if item.acknowledgment_status in OPEN:
        stored.item_cancel(item, now=now, reason=reason)


def items_give_way(items: list[ScheduleItem], *, to: ScheduleItem, now: datetime) -> None:
    """A nag takes the place of the rings before it, so the chat keeps only the latest.

    The first ring of a High task goes on with its ladder, since that is what reaches email and contacts.
    """
    for item in (item for item in items if item.pk != to.pk and item.due_at <= to.due_at):
        if item.acknowledgment_status in AWAITING_ANSWER:
            if item.priority == Priority.HIGH and ring_name(item.source_key) != ring_name(to.source_key):
                continue
            stored.item_give_up(item, now=now)
        elif item.acknowledgment_status in OPEN:
            stored.item_cancel(item, now=now, reason="a later ring stands for it", ending=Ending.MERGED)
        for delivery in item.deliveries.filter(channel=Channel.TELEGRAM, message_id__isnull=False):
            if delivery.message_id and len(bundle_deliveries(delivery.bundle_id)) == 1:
                outbox.delete(delivery.message_id)
                delivery.store(message_id=None)


def item_ensure(ring: Ring, items: list[ScheduleItem], *, now: datetime) -> ScheduleItem:
    """The open item for a ring that has yet to go out. `items` are the task's, and get any that is new."""
    alike = [item for item in items if item.source_key == ring.key]
    if item := next((item for item in alike if item.acknowledgment_status in OPEN), None):
        return item
    times = {"snoozed_until_utc": ring.at if ring.is_snoozed else None}
    if alike and alike[-1].acknowledgment_status == Status.CANCELLED:
        stored.item_reopen(alike[-1], now=now, reminder_time_utc=ring.at, **times, **_columns(ring))
        return alike[-1]
    task = ring.occurrence.task
    item = stored.item_create(at=ring.at, now=now, task=task, source_key=ring.key, **times, **_columns(ring))
    items.append(item)
    return item


def _follow_ring(item: ScheduleItem, occurrence: Occurrence, rings: dict[str, Ring], now: datetime) -> None:
    ring = rings.get(item.source_key)
    has_fallen_due = item.due_at <= now
    if ring and ring.is_merged:
        stored.item_cancel(item, now=now, reason="the next one stands for it", ending=Ending.MERGED)
    elif ring and ring.is_armed:
        stored.item_change(item, now=now, at=None if ring.has_rung else ring.at, **_columns(ring))
    elif has_fallen_due and not _comes_again(item, rings, now):
        # The edit came too late to stop it, so it is still owed.
        stored.item_change(item, now=now, **_columns(Ring(occurrence, ring_name(item.source_key), item.due_at)))
    else:
        stored.item_cancel(item, now=now, reason="task changed", ending=Ending.MOVED if rings else "")


def _comes_again(item: ScheduleItem, rings: dict[str, Ring], now: datetime) -> bool:
    """Whether the same ring now lies ahead, because its occurrence was moved."""
    name = ring_name(item.source_key)
    return any(ring.name == name and ring.is_armed and ring.at >= now for ring in rings.values())


def _end(item: ScheduleItem, occurrence: Occurrence, now: datetime) -> None:
    task, ending = occurrence.task, _ENDINGS[occurrence.outcome]
    is_called_off = occurrence.outcome == Outcome.SKIPPED and not task.is_open
    was_sent = item.acknowledgment_status in AWAITING_ANSWER or stored.may_have_arrived(item)
    if was_sent:
        stored.item_answer(item, Answer.DONE if ending == Ending.DONE else Answer.SKIP, now=now)
        record("reminder_acknowledged" if ending == Ending.DONE else "reminder_skipped", item, now=now)
    elif item.acknowledgment_status in OPEN:
        stored.item_cancel(item, now=now, reason=f"task {occurrence.status}", ending="" if is_called_off else ending)
        return
    has_buttons = was_sent or item.wants_answer or item.ending in _ENDINGS.values() or item.answer == Answer.SKIP
    if has_buttons and item.ending != ending:
        item.store(ending=ending)
        stored.messages_close(item)


def _resume(item: ScheduleItem, occurrence: Occurrence, now: datetime) -> None:
    """Done or Skip was taken back, so the message gets its buttons again, and a ladder that it cut short goes on."""
    item.store(ending="")
    if item.answer in (Answer.DONE, Answer.SKIP):
        goes_on = occurrence.is_open and now - (item.last_reminded_at_utc or item.due_at) <= RECENT
        item.store(
            acknowledgment_status=Status.SENT if goes_on else Status.IGNORED,
            next_action_at_utc=now + timedelta(seconds=settings.ESCALATE_AFTER_SECONDS) if goes_on else None,
            answer="",
            answered_at_utc=None,
            answered_by="",
        )
        wake(JOB)
    stored.messages_close(item)


def _columns(ring: Ring) -> dict[str, Any]:
    occurrence, task, detail = ring.occurrence, ring.occurrence.task, ""
    if occurrence.due and (occurrence.kind == TaskKind.DUE or ring.name == "due"):
        detail = _("Due %(when)s") % {"when": when_text(occurrence.due)}
    elif occurrence.kind == TaskKind.EVENT:
        detail = _("Starts %(when)s") % {"when": when_text(occurrence.at)}
    elif task.is_series and ring.at != occurrence.at_utc:
        detail = _("Planned for %(when)s") % {"when": when_text(occurrence.at)}
    last = _("This is the last dose of the course.") if is_last_dose(occurrence) else ""
    detail = " · ".join(filter(None, [dose_of(occurrence), detail, last]))
    return {
        "title": occurrence.title,
        "priority": task.priority,
        "reminder_prompt": shorten(task.reminder_prompt or task.content, MAX_PROMPT_CHARS),
        "channel": Channel.TELEGRAM,
        "detail": detail,
        "origin": Origin.RECURRING if task.is_series else Origin.TASK,
        "occurrence_key": occurrence.key,
        "is_notice": ring.is_notice,
    } | ring.wording
