"""What a bare "done" or 吃了 is about."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import F
from django.utils.translation import gettext as _

from agent_app.actions.blocks import block_done
from agent_app.actions.outcomes import correct_reminder
from agent_app.actions.receipts import close_button
from agent_app.actions.tasks import finish
from agent_app.toolkit.action import Action
from amaya_site.text import shorten
from schedule_app.channels.base import Button, Outgoing
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders.messages import is_for_the_day
from schedule_app.states import Status
from tasks_app.models import Outcome, TaskKind
from tasks_app.occurrences import occurrence_get
from tasks_app.outcomes import RECENT

_DONE = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yep|好的?|嗯)[\s,，]*)?"
    r"(?:(?:all |both |it'?s |i'?m )?(?:done|finished|taken|completed)|✅|✔️?|☑️?|"
    r"(?:i )?(?:did|took) (?:it|them(?: all| both)?|(?:all|both)(?: of them)?)|"
    r"我?(?:全部?都?|都)?(?:已经?)?(?:[吃喝服做办弄](?:药|过|完|好){0,2}[了啦]|完成了?|搞定了?|好了)|已[吃服做](?:药|用|完)?)"
    r"[\s.!。！~～]*",
    re.IGNORECASE,
)
_TAKEN = re.compile(r"took|taken|[吃喝服]", re.IGNORECASE)
_ALL = re.compile(r"\b(?:all|both|them)\b|[都全]", re.IGNORECASE)
_SAME_MINUTE = timedelta(minutes=1)
_MOST_OFFERED, _MOST_SEARCHED = 20, 200
_TOGETHER = timedelta(minutes=10)


def says_done(text: str) -> bool:
    return bool(_DONE.fullmatch(text.strip().replace("’", "'")))


def says_all(text: str) -> bool:
    return bool(_ALL.search(text))


def is_finished_by_done(item: ScheduleItem, now: datetime) -> bool:
    """For a notice of something that has yet to happen, "done" only means that it has been seen to."""
    if not item.task:
        return False
    if not item.is_notice or item.task.kind == TaskKind.DUE:
        return True
    occurrence = occurrence_get(item.task, item.occurrence_key)
    return bool(occurrence and occurrence.at_utc <= now)


def last_unanswered(text: str, now: datetime) -> ScheduleItem | None:
    """The reminder that rang last and is still owed, whatever has been said since."""
    latest = next(_unanswered(now), None)
    return latest and (dose_meant_instead(text, latest, now) or latest)


def dose_meant_instead(text: str, latest: ScheduleItem, now: datetime) -> ScheduleItem | None:
    """An event or a deadline that happened to ring last must not take the answer that was meant for a dose."""
    if not latest.task or latest.task.is_reminder_only:
        return None
    dose = next((item for item in _unanswered(now) if item.task and item.task.is_reminder_only), None)
    if dose is None or _TAKEN.search(text):
        return dose
    rang_together = abs((latest.last_reminded_at_utc or now) - (dose.last_reminded_at_utc or now)) <= _TOGETHER
    return dose if rang_together and latest.task.kind != TaskKind.DUE else None


def rang_with(item: ScheduleItem, *, by: datetime, now: datetime) -> list[ScheduleItem]:
    """Those still owed that first rang within a minute of `item`, and no later than `by`.

    The day's tasks go together, and so do doses and plain reminders. "Took them" is never about both kinds.
    """
    is_alike = is_for_the_day if is_for_the_day(item) else _is_like_a_dose
    owed = [one for one in _unanswered(now) if is_alike(one) and one.acknowledgment_status != Status.SNOOZED]
    first_sends = Delivery.objects.filter(item__in=[item, *owed], round=F("item__round"), sent_at_utc__lte=by)
    rang_at = dict(first_sends.order_by("-sent_at_utc").values_list("item", "sent_at_utc"))
    if not (own := rang_at.get(item.pk)):
        return []
    found: dict[object, ScheduleItem] = {}
    for one in owed:
        if (at := rang_at.get(one.pk)) and abs(at - own) < _SAME_MINUTE:
            found.setdefault((one.task_id, one.occurrence_key) if one.task_id else one.pk, one)
    return sorted(found.values(), key=lambda one: (one.due_at, one.pk))


def is_one_of_several(item: ScheduleItem, now: datetime) -> bool:
    """Whether "done" could as well be about another, and must not be left to which message came last."""
    together = rang_with(item, by=now, now=now)
    return item in together and len(together) > 1 and any(one.task_id for one in together)


def which_are_done(items: list[ScheduleItem], *, asked_at: datetime) -> Outgoing:
    asked = math.ceil(asked_at.timestamp())
    rows = [[Button(f"☑️ {shorten(one.title, 40)}", f"done_one:{one.pk}:{asked}")] for one in items[:_MOST_OFFERED]]
    if len(items) > 1:
        rows.append([Button(_("All done"), f"done_all:{items[0].pk}:{asked}")])
    return Outgoing.plain(_("These are still open. Which are done?"), [*rows, [close_button()]])


def finish_rung(action: Action, item: ScheduleItem) -> None:
    if item.is_block:
        block_done(action, item)
    elif item.task:
        finish(action, item.task, item.occurrence_key if item.is_ring else item.source_key)
    else:
        correct_reminder(action, item, Outcome.DONE)


def _is_like_a_dose(item: ScheduleItem) -> bool:
    return not item.is_block and (item.task is None or item.task.is_reminder_only)


def _unanswered(now: datetime) -> Iterator[ScheduleItem]:
    recent = ScheduleItem.objects.filter(last_reminded_at_utc__gte=now - RECENT)
    for item in recent.filter(ending="").order_by("-last_reminded_at_utc", "-pk")[:_MOST_SEARCHED]:
        is_owed = item.wants_answer and item.acknowledgment_status != Status.PENDING
        if is_owed and (not item.task_id or is_finished_by_done(item, now)):
            yield item
