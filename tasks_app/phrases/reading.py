"""The way in: fold the sentence, find its time, resolve it, and keep the rest as the title."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import lru_cache

from amaya_site.errors import InvalidInput
from amaya_site.times import DAY
from tasks_app.phrases.ambiguity import Impossible, NotUnderstood, Passed, UnknownZone
from tasks_app.phrases.days import stretch
from tasks_app.phrases.hours import times_of_day
from tasks_app.phrases.intent import Intent, find_intent, find_requests, find_title, is_due, is_putting_off
from tasks_app.phrases.normalization import Sentence, Span
from tasks_app.phrases.parts import FRIDAY, MONDAY, SATURDAY, Clock, Parts
from tasks_app.phrases.repeats import resolve_repeat
from tasks_app.phrases.resolver import Moment, resolve
from tasks_app.phrases.selection import find_time


@dataclass(frozen=True)
class Reading:
    at: date | datetime | None  # None when the sentence holds no time, or when the parser is unsure.
    rest: str  # The sentence less its time and its "remind me to": the title.
    recurrence_rule: str | None = None  # `at` is its first occurrence.
    end_at: datetime | None = None
    alternative: datetime | None = None  # The other reading of a bare hour.
    intent: Intent | None = None
    puts_off: bool = False  # "Snooze until 3": it is about a reminder that has just come, and names no other.
    declined: str = ""  # Why a time that was there has not been read, in the active language.
    passed: date | datetime | None = None  # The time, if it was declined only for being in the past.
    is_skipped: bool = False  # The clocks skip the time that was said, so `at` or `passed` is after the gap.


def read_time(text: str, *, now: datetime, since: datetime | None = None) -> Reading:
    """`now` is in the user's zone, and so are the results. Never raises, and `at` is never in the past.

    With `since`, "5pm" or "Friday" is the first after that, past or not. "Tomorrow" still counts from `now`.
    """
    sentence = Sentence(text)
    requests = find_requests(sentence.folded)
    times: list[Span] = []
    parts = Parts()
    try:
        parts, times = _found_time(sentence.folded, *requests)
        if parts.may_be_range and not requests:
            parts = _as_range(parts)
        moment = _moment(parts, now, since, is_deadline=is_due(sentence.folded, times)) if times else None
    except InvalidInput as doubt:
        whole_title = find_title(sentence, requests=requests, times=[])
        reading = _declined(_untimed(sentence, requests, times), doubt, whole_title)
        return replace(reading, is_skipped=_is_skipped(parts, reading.passed))
    reading = _untimed(sentence, requests, times)
    if moment is None:
        return reading
    return replace(
        reading,
        at=moment.at,
        recurrence_rule=moment.rule,
        end_at=moment.end_at,
        alternative=moment.alternative,
        intent=reading.intent if _is_plan(reading, parts, moment, now) else None,
        is_skipped=_is_skipped(parts, moment.at),
    )


@lru_cache(maxsize=32)
def _found_time(folded: str, *requests: Span) -> tuple[Parts, list[Span]]:
    """Most of the work. A turn reads its message half a dozen times, in its various checks."""
    return find_time(folded, list(requests))


def _is_skipped(parts: Parts, at: date | None) -> bool:
    if not (parts.clock and isinstance(at, datetime)) or parts.shift or parts.repeats:
        return False
    there = at.astimezone(parts.zone or at.tzinfo).replace(tzinfo=None)
    return there - datetime.combine(there, time()) not in [said % DAY for said in times_of_day(parts)]


def _untimed(sentence: Sentence, requests: list[Span], times: list[Span]) -> Reading:
    return Reading(
        at=None,
        rest=find_title(sentence, requests=requests, times=times),
        intent=find_intent(sentence.folded, requests=requests, times=times),
        puts_off=is_putting_off(sentence.folded, requests=requests, times=times),
    )


def _declined(reading: Reading, doubt: InvalidInput, whole_title: str) -> Reading:
    """Words that were not understood stay in the title."""
    if isinstance(doubt, Passed):
        intent: Intent | None = "reminder" if reading.intent == "reminder" else None
        return replace(reading, intent=intent, declined=str(doubt), passed=doubt.at)
    intent = None if reading.intent == "errand" else reading.intent
    return replace(reading, rest=whole_title, intent=intent, declined=str(doubt))


def _is_plan(reading: Reading, parts: Parts, moment: Moment, now: datetime) -> bool:
    """News is no plan: "I'm in a meeting now", "I have class today", 明天下雨."""
    if reading.intent == "reminder":
        return True
    if moment.at == now:
        return False
    if reading.intent == "errand":
        return bool(reading.rest and (parts.clock or (parts.offset and parts.offset.seconds)))
    return reading.intent != "event" or moment.at != now.date() or bool(moment.rule)


def _as_range(parts: Parts) -> Parts:
    """With an hour or an end, "Monday to Friday" is a routine. Alone, it is five days."""
    if parts.given.keys() != {"every", "weekdays", "may_be_range"}:
        return parts
    return Parts(weekdays=(MONDAY,), until=Parts(weekdays=(FRIDAY,)), today_counts=True)


def _moment(parts: Parts, now: datetime, since: datetime | None, *, is_deadline: bool) -> Moment:
    for piece in filter(None, (parts, parts.since, parts.until, *(parts.also or ()))):
        if piece.unknown_zone:
            raise UnknownZone
        if piece.unclear:
            raise NotUnderstood(piece.unclear)
    if parts.clock_as_now and not parts.clock:
        parts = replace(parts, clock=Clock(now.hour, now.minute, exact=True))
    if parts.skips_weekend:
        parts = replace(parts, days_ahead={FRIDAY: 3, SATURDAY: 2}.get(now.weekday(), 1))
    if is_deadline:
        parts = replace(parts, today_counts=True)
    try:
        if since and not stretch(parts, now.date()):
            now = since
        return resolve_repeat(parts, now) if parts.repeats else resolve(parts, now)
    except (OverflowError, ValueError) as error:  # Beyond the years that a date can hold.
        raise Impossible from error
