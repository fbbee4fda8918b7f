"""Reads "tell my sister if I haven't confirmed in half an hour" without a model."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.models import Receipt
from amaya_site.errors import InvalidInput
from schedule_app.reminders.selectors import last_shown_delivery
from tasks_app.models import Task, TaskStatus
from tasks_app.phrases import read_time

_JUST_NOW = timedelta(minutes=15)
_ANY_MOMENT = datetime(2030, 1, 1, tzinfo=UTC)

_TELL = r"(?:please )?(?:tell|notify|alert|message|text|warn|let) (?!me\b)[\w'’ -]{1,40}?"
_IF_NOT = (
    r"if I (?:still )?(?:(?:have|do|did) ?n[o'’]?t|never) (?:confirm|answer|respon|repl|do|take|finish)\w*"
    r"(?: (?:it|them|this))?"
)
_WAIT = r"(?:in|within|after|for) (?P<wait>[\w. -]{1,30}?(?:minutes?|mins?|hours?|hrs?|h)(?: and a half)?)\b"
_WAIT_ZH = r"(?P<wait>[\d.零一二两三四五六七八九十百半个]+ ?(?:分钟|小时|钟头|刻钟))(?:之?内|[之以]?后)?"
_NOT_ZH = r"我?[还都仍]?(?:没有?|未|不)(?:确认|回复|回应|反应|完成|[回吃做打点理]药?)"
_TELL_ZH = r"(?:的话)?[，, ]*[就请]*(?:帮我)?(?:告诉|通知|联系)(?!我(?:$|[，。,]))[^，。,.；;！!]{1,20}"
_IF_ZH = r"(?:如果|要是|假如|若)?我?(?:过了?|超过)?"
_NEGATED = re.compile(r"\b(do ?n[o'’]?t|never|no longer|no need to) $", re.IGNORECASE)
_CLAUSES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\band )?\b{_TELL},? {_IF_NOT} {_WAIT}",
        rf"(?:\band )?\b{_IF_NOT} {_WAIT},? (?:then )?{_TELL}(?=[,.;!]|$)",
        rf"{_IF_ZH}{_WAIT_ZH}{_NOT_ZH}{_TELL_ZH}",
    )
]


@dataclass(frozen=True)
class ContactClause:
    minutes: int
    rest: str  # The message without it.


def read_contact_clause(text: str) -> ContactClause | None:
    if (found := next(filter(None, (clause.search(text) for clause in _CLAUSES)), None)) is None:
        return None
    if _NEGATED.search(text[: found.start()]):
        return None
    wait = found["wait"]
    end = read_time(f"in {wait}" if wait.isascii() else f"{wait}后", now=_ANY_MOMENT).at
    if not isinstance(end, datetime):
        return None
    parts = (part.strip(" ,.;!，。；！") for part in (text[: found.start()], text[found.end() :]))
    return ContactClause(round((end - _ANY_MOMENT) / timedelta(minutes=1)), " ".join(filter(None, parts)))


def task_meant(incoming: Incoming) -> Task:
    """That of the reminder replied to, or else the one that has just been written or has just rung."""
    if incoming.reply_to_id and (replied := reminders_replied_to(incoming)):
        task_id = replied[0].item.task_id if len(replied) == 1 else None
    else:
        task_id = _last_mentioned(incoming.sent_at)
    if task := Task.objects.filter(pk=task_id or "", status=TaskStatus.TODO).first():
        return task
    raise InvalidInput(
        _(
            "I have not set anything. Say it together with the reminder, such as “remind me every day at 8 to take "
            "my pills, and tell my sister if I haven't confirmed in half an hour”."
        )
    )


def _last_mentioned(now: datetime) -> str | None:
    mentions: list[tuple[datetime, str | None]] = []
    if receipt := Receipt.objects.filter(undone_at_utc=None).order_by("created_at_utc").last():
        mentions.append((receipt.created_at_utc, receipt.subject_id))
    if (shown := last_shown_delivery(before=now)) and shown.sent_at_utc:
        mentions.append((shown.sent_at_utc, shown.item.task_id))
    recent = [mention for mention in mentions if now - mention[0] <= _JUST_NOW]
    return max(recent, key=lambda mention: mention[0])[1] if recent else None
