"""Whether a turn that wrote nothing may have left the user thinking that it did.

The turn knows what was written, so a doubt costs little: the reply is shown under a line that is true either way.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from django.utils import timezone

from agent_app.conversation.guards.claims import Claim, find_claims, goes_along
from agent_app.conversation.offline.creating import read_request
from agent_app.conversation.quick_replies import is_question
from agent_app.models import Receipt
from amaya_site.times import When, instant
from schedule_app.agenda import agenda
from schedule_app.reminders.selectors import reminders_open
from schedule_app.rings.selectors import rings_between
from tasks_app.models import Task, TaskStatus
from tasks_app.phrases import read_time
from tasks_app.selectors import open_tasks

_DAYS_SEARCHED = 8
_MOST_ROWS = 500
_SAME_MINUTES = 2
_FLAGS = re.IGNORECASE | re.ASCII
_POLITE = re.compile(r"\b(?:can|could|would) you\b|\bwill you (?!remind)|^能|(?:好|行|可以)吗\W*$", _FLAGS)
_ENQUIRY = re.compile(
    r"[?？]|^(?:what|when|who|how|did|do|is|are|will|show|list)\b|[吗呢]|会.*吧|什么|怎么|哪些|几点", _FLAGS
)
_ORDER = re.compile(
    r"\b(?:remind|wake|set|add|schedule|put|move|change|push|bump|delete|remove|cancel|clear|mark|snooze|rename|"
    r"remember|stop|task|bought|update|reschedule|complete|rid|tick|priority|skip|pause|resume|undo|took)\b|"
    r"提醒|叫我|喊我|加[个到]|建|记一|忘掉|改[到成]|[挪删]|推迟|取消|清空|做完|安排|以后|调高|停掉|跳过|暂停|恢复|撤销",
    _FLAGS,
)
_OF_TEXT = re.compile(r"^(?:write|translate|summari|fix the)|\bthis \w* ?shorter|总结|翻译|这[句段]话", _FLAGS)
_PAST = re.compile(r"ed\b|'ve\b|(?<!ll )set\b|[已了啦]", _FLAGS)
_DAY = re.compile(r"day\b|tomorrow|tonight|\d(?:st|nd|rd|th)\b|\d-\d|[今明后][天早晚]|周|星期|礼拜|\d[日号]", _FLAGS)
_TOPIC = re.compile(r"\byou (?:to|about|of) (?!it\b|that\b)|(?:提醒|叫)[你您](?!的)[\u4e00-\u9fff]{2}", _FLAGS)
_FILLERS = {"the", "you", "your", "for", "and", "with", "remind", "reminder", "提醒", "任务", "明天", "今天"}


def makes_false_claim(reply: str, *, said: str, was_asked: bool, now: datetime) -> bool:
    """For a turn that wrote nothing. `said` is the user's own words; `was_asked`, whether they answer a question."""
    if goes_along(reply) and is_unmet_request(said, now=now):
        return True
    if _OF_TEXT.search(said) and not is_unmet_request(said, now=now):  # The reply is about some text.
        return False
    is_enquiry = _is_enquiry(said)
    is_request = not is_enquiry and (was_asked or bool(_ORDER.search(said)))
    # "I fly on Sunday" gives no order, but "I have added it" must still be about that flight.
    request = said if is_request or (not is_enquiry and _named_time(said, now)) else None
    claims = find_claims(reply, after_request=is_request or (is_enquiry and bool(_ORDER.search(said))))
    if is_enquiry and not _ORDER.search(said):  # It is about something else, unless the answer names a time.
        claims = [claim for claim in claims if _named_time(claim.sentence, now)]
    if is_question(reply) and not is_unmet_request(said, now=now):  # "I'll add it, shall I?" is a proposal.
        claims = [claim for claim in claims if _PAST.search(claim.sentence)]
    if not is_enquiry and re.search(r"\badded\b|添加", reply, _FLAGS):  # Nothing older can bear that out.
        request = said
    return not all(
        _exists(claim, f"{reply} {said}", request=request, now=now)
        if claim.is_of_existence
        else is_enquiry and Receipt.objects.exists()
        for claim in claims
    )


def promises_missing_reminder(reply: str, *, said: str, now: datetime) -> bool:
    """For a turn that did only things from which no reminder comes, such as storing a fact."""
    return is_unmet_request(said, now=now) and any(c.is_of_existence for c in find_claims(reply, after_request=False))


def is_unmet_request(said: str, *, now: datetime) -> bool:
    """Whether the user asks for a reminder at some time, and none exists. "Remind me of the rules" names no time."""
    reading = read_request(said, now)
    asks = reading.intent == "reminder" and bool(reading.at or reading.declined) and not _is_enquiry(said)
    return asks and not _exists(Claim("", is_of_existence=True), said, request=said, now=now)


def _is_enquiry(said: str) -> bool:
    return bool(_ENQUIRY.search(said)) and not _POLITE.search(said)


def _exists(claim: Claim, talk: str, *, request: str | None, now: datetime) -> bool:
    """Whether something stored fits the time and the subject, as far as the claim or the request names them."""
    named = _named_time(claim.sentence, now) or _named_time(request or "", now)
    if request is None:  # The model may put a title in other words, so the right time is proof enough.
        needs_title = not named and bool(_TOPIC.search(claim.sentence))
    else:
        needs_title = not named or bool(read_time(request, now=timezone.localtime(now)).rest)
    terms = _terms(talk)
    return any(
        (not named or any(_is_at(at, one, named[1]) for one in named[0])) and (not needs_title or terms & _terms(title))
        for title, at in _stored(_day_of(named[0][0]) if named and named[1] else timezone.localdate(now), now)
    )


def _named_time(text: str, now: datetime) -> tuple[list[When], bool] | None:
    """The time, with its other reading if the hour is bare, and whether its day was spelled out too."""
    reading = read_time(text, now=timezone.localtime(now))
    times = list(filter(None, [reading.at or reading.passed, reading.alternative]))
    return (times, bool(_DAY.search(text)) and not reading.recurrence_rule) if times else None


def _stored(start: date, now: datetime) -> Iterator[tuple[str, When | None]]:
    yield from ((item.title, item.due_at) for item in reminders_open()[:_MOST_ROWS])
    yield from ((task.title, task.anchor) for task in open_tasks(now=now)[:_MOST_ROWS])
    zone, until = timezone.get_current_timezone(), instant(start + timedelta(days=_DAYS_SEARCHED))
    since, tasks = max(now, instant(start)), Task.objects.filter(status=TaskStatus.TODO)
    for reminder in rings_between(since, until, tasks=tasks, most_per_series=_MOST_ROWS):
        yield reminder.occurrence.title, reminder.at
    yield from ((e.title, e.at) for e in agenda(start=start, days=_DAYS_SEARCHED) if instant(e.at, zone) >= since)


def _is_at(stored: When | None, named: When, has_day: bool) -> bool:
    if stored is None or (has_day and _day_of(stored) != _day_of(named)):
        return False
    if not (isinstance(stored, datetime) and isinstance(named, datetime)):
        return _day_of(stored) == _day_of(named)
    first, second = timezone.localtime(stored), timezone.localtime(named)
    apart = ((first.hour - second.hour) * 60 + first.minute - second.minute) % 1440
    return min(apart, 1440 - apart) <= _SAME_MINUTES


def _day_of(when: When) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def _terms(text: str) -> set[str]:
    """Words, and for Chinese each pair of neighbouring characters."""
    return {*re.findall(r"[a-z]{3,}", text.lower()), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)} - _FILLERS
