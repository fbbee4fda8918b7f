"""Checks what a reply claims against what is stored."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from django.utils import timezone

from agent_app.conversation.guards.claims import Claim, find_claims, goes_along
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
_POLITE = re.compile(
    r"\b(?:can|could|would) you\b|\bwill you (?!remind|wake)|\bplease\b|"
    r"帮我(?!.*[了没])|能不能|[能可].{0,20}(?:(?:提醒|叫)我|把)|请(?!问)|(?:好|行|可以)吗\W*$",
    _FLAGS,
)
_ENQUIRY = re.compile(
    r"[?？]|^(?:what|when|which|did|do|is|are|will|have|show|list)\b|\byou(?:'ll| will) remind|"
    r"[吗呢]|了没|对吧|会.*吧|什么|怎么|如何|哪些|几点",
    _FLAGS,
)
_ORDER = re.compile(
    r"\b(?:remind|wake|set|add|create|schedule|put|move|change|make|push|postpone|delete|remove|cancel|clear|mark|"
    r"snooze|skip|rename|undo|remember|save|attach|turn|switch|stop|forget|done|finished|bought|paid|"
    r"update|reschedule|complete|drop|get rid)\b|"
    r"提醒|叫我|喊我|设(?!计)|(?<!参)加(?![油班])|建(?!议)|记|忘掉|改(?!变)|挪|推迟|延后|删|取消|清空|标记|完成|做完|撤销|安排|关掉|停掉|跳过",
    _FLAGS,
)
_NOT_ABOUT_US = re.compile(  # Composing text, or explaining how things work.
    r"^(?:please |can you )?(?:write(?! down)|translate|draft|rewrite|summari[sz]e|make me a|fix the)\b|"
    r"\bthis (?:shorter|longer)\b|\bhow (?:do|does|to)\b|what can you|"
    r"写一?[个篇封首段]|[讲编想]一?个|这[句段]话|翻译|润色|怎么(?:设|用)|如何|能做什么",
    _FLAGS,
)
_PLEASANTRY = re.compile(
    r"^(?:(?:ok(?:ay)?|cool|great|nice|好的?|嗯|收到)\W*)+$|thank|\bthx\b|good ?night|\bbye\b|谢|晚安|再见", _FLAGS
)
_REMINDING = re.compile(r"remind|\bwake\b|提醒|[叫喊][你您我]", _FLAGS)
_LONG_SINCE = re.compile(r"\b(?:earlier|yesterday|previously)\b|之前|刚才|昨天|早就", _FLAGS)
_LOOKS_BACK = re.compile(r"\byou reminded|[你您](?:昨天|刚才|之前|上次)|谢谢?[你您]提醒", _FLAGS)
_LEAD = re.compile(r"\b(?:before|ahead|early)\b|提前", _FLAGS)
_DAY = re.compile(r"day\b|tomorrow|tonight|\d(?:st|nd|rd|th)\b|\d-\d|[今明后][天早晚]|周|星期|礼拜|\d[日号]", _FLAGS)
_TOPIC = re.compile(
    r"\byou (?:to|about|of) (?!it\b|that\b)|(?:提醒|叫)[你您](?![的哦呀啦哒喔一])[\u4e00-\u9fff]{2}", _FLAGS
)
_FILLERS = {"the", "you", "your", "for", "and", "with", "remind", "reminder", "提醒", "任务", "明天", "今天"}


def makes_false_claim(reply: str, *, said: str, was_asked: bool, now: datetime) -> bool:
    """For a turn that wrote nothing. `said` is the user's own words; `was_asked`, whether they answer a question."""
    is_enquiry = _is_enquiry(said)
    is_request = not is_enquiry and (was_asked or bool(_ORDER.search(said)))
    claims = find_claims(reply, after_request=is_request)
    if goes_along(reply) and is_unmet_request(said, now=now):
        return True
    if claims and not (is_request or _may_call_for_a_write(said, now)):
        claims = [claim for claim in claims if not claim.is_loose or _named_time(claim.sentence, now)]
    if not claims or (_NOT_ABOUT_US.search(said) and (is_enquiry or not _REMINDING.search(said))):
        return False
    # "I fly on Sunday" gives no order, but "I have added it" must still be about that flight.
    brings_news = is_request or not (is_enquiry or _PLEASANTRY.search(said))
    return not all(
        _exists(claim, f"{reply} {said}", request=said if brings_news else None, now=now)
        if claim.is_of_existence
        else (is_enquiry or _LONG_SINCE.search(claim.sentence)) and Receipt.objects.exists()
        for claim in claims
    )


def promises_missing_reminder(reply: str, *, said: str, now: datetime) -> bool:
    """For a turn that did only things from which no reminder comes, such as storing a fact."""
    promises = (claim for claim in find_claims(reply, after_request=False) if _REMINDING.search(claim.sentence))
    return is_unmet_request(said, now=now) and any(promises)


def is_unmet_request(said: str, *, now: datetime) -> bool:
    """Whether the user asks for a reminder that does not exist."""
    if _is_enquiry(said) or _LOOKS_BACK.search(said):
        return False
    asks = read_time(said, now=timezone.localtime(now)).intent == "reminder"
    return asks and not _exists(Claim("", is_of_existence=True), said, request=said, now=now)


def _is_enquiry(said: str) -> bool:
    return bool(_ENQUIRY.search(said)) and not _POLITE.search(said)


def _may_call_for_a_write(said: str, now: datetime) -> bool:
    """With no words of the user's own, as for a forwarded message, there is no telling."""
    return not said.strip() or bool(_REMINDING.search(said) or (not _is_enquiry(said) and _named_time(said, now)))


def _exists(claim: Claim, talk: str, *, request: str | None, now: datetime) -> bool:
    """Whether something stored fits the time and the subject, as far as the claim or the request names them."""
    named = _named_time(claim.sentence, now) or _named_time(request or "", now)
    if request is None:  # The model may put a title in other words, so the right time is proof enough.
        needs_title = not named and bool(_TOPIC.search(claim.sentence))
    else:
        needs_title = not named or bool(read_time(request, now=timezone.localtime(now)).rest)
    terms = _terms(talk)
    return any(
        (not named or _is_at(at, *named)) and (not needs_title or terms & _terms(title))
        for title, at in _stored(_day_of(named[0]) if named and named[1] else timezone.localdate(now), now)
    )


def _named_time(text: str, now: datetime) -> tuple[When, bool] | None:
    """The time, and whether its day was spelled out too."""
    reading = read_time(text, now=timezone.localtime(now))
    at = reading.at or reading.passed
    return (at, bool(_DAY.search(text)) and not reading.recurrence_rule) if at and not _LEAD.search(text) else None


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
    apart = ((first.hour - second.hour) * 60 + first.minute - second.minute) % 720  # "At eight" names two times.
    return min(apart, 720 - apart) <= _SAME_MINUTES


def _day_of(when: When) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def _terms(text: str) -> set[str]:
    """Words, and for Chinese each pair of neighbouring characters."""
    return {*re.findall(r"[a-z]{3,}", text.lower()), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)} - _FILLERS
