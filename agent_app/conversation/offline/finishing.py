"""What a bare "done" or 吃了 is about."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from schedule_app.models import ScheduleItem
from schedule_app.states import Status
from tasks_app.models import TaskKind
from tasks_app.occurrences import occurrence_get
from tasks_app.outcomes import RECENT

_DONE = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yep|好的?|嗯)[\s,，]*)?"
    r"(?:(?:all |it'?s |i'?m )?(?:done|finished|taken|completed)|(?:i )?(?:did|took) (?:it|them)|✅|✔️?|☑️?|"
    r"我?(?:已经?)?(?:[吃喝服做办弄](?:药|过|完|好){0,2}[了啦]|完成了?|搞定了?|好了)|已[吃服做](?:药|用|完)?)"
    r"[\s.!。！~～]*",
    re.IGNORECASE,
)
_TAKEN = re.compile(r"took|taken|[吃喝服]", re.IGNORECASE)
_TOGETHER = timedelta(minutes=10)


def says_done(text: str) -> bool:
    return bool(_DONE.fullmatch(text.strip().replace("’", "'")))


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
    return dose if rang_together and not is_finished_by_done(latest, now) else None


def _unanswered(now: datetime) -> Iterator[ScheduleItem]:
    recent = ScheduleItem.objects.filter(last_reminded_at_utc__gte=now - RECENT)
    for item in recent.filter(ending="").order_by("-last_reminded_at_utc", "-pk")[:20]:
        is_owed = item.wants_answer and item.acknowledgment_status != Status.PENDING
        if is_owed and (not item.task_id or is_finished_by_done(item, now)):
            yield item
