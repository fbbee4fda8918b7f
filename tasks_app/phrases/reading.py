"""The way in: fold the sentence, find its time, resolve it, and keep the rest as the title."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from tasks_app.phrases.doubts import Impossible, Passed, SeveralTimes, Unsure
from tasks_app.phrases.folding import Sentence, Span
from tasks_app.phrases.grouping import find_time
from tasks_app.phrases.parts import Parts
from tasks_app.phrases.purpose import Intent, find_intent, find_requests, find_title, is_due
from tasks_app.phrases.resolver import resolve, resolve_end


@dataclass(frozen=True)
class Reading:
    at: date | datetime | None  # None when the sentence holds no time, or when the parser is unsure.
    rest: str  # The sentence less its time and its "remind me to": the title.
    recurrence_rule: str | None = None  # `at` is its first occurrence.
    end_at: datetime | None = None
    alternative: datetime | None = None  # The other reading of a bare hour.
    intent: Intent | None = None
    declined: str = ""  # Why a time that was there has not been read, in the active language.
    passed: date | datetime | None = None  # The time, if it was declined only for being in the past.


def read_time(text: str, *, now: datetime) -> Reading:
    """`now` is in the user's zone, and so are the results. Never raises, and `at` is never in the past."""
    sentence = Sentence(text)
    requests = find_requests(sentence.folded)
    times: list[Span] = []
    try:
        parts, times = find_time(sentence.folded, requests[0] if requests else None)
        if is_due(sentence.folded, times):
            parts = replace(parts, today_counts=True)
        reading = _timed(parts, now) if times else Reading(at=None, rest="")
        if len(requests) > 1 and _asks_twice(sentence, requests, times):
            raise SeveralTimes
    except Unsure as doubt:
        reading = Reading(at=None, rest="", declined=str(doubt), passed=doubt.at if isinstance(doubt, Passed) else None)
    intent = find_intent(sentence.folded, requests=requests, times=times)
    return replace(
        reading,
        rest=find_title(sentence, requests=requests, times=times if reading.at or reading.passed else []),
        intent=None if reading.passed and intent != "reminder" else intent,
    )


def _asks_twice(sentence: Sentence, requests: list[Span], times: list[Span]) -> bool:
    """Whether a second "remind me" comes with a time of its own."""
    return bool(times) and bool(find_time(sentence.folded[max(max(times)[1], requests[0][1]) :], None)[1])


def _timed(parts: Parts, now: datetime) -> Reading:
    try:
        moment = resolve(parts, now)
        return Reading(at=moment.at, rest="", alternative=moment.alternative, end_at=resolve_end(parts, moment.at, now))
    except (OverflowError, ValueError) as error:  # Beyond the years that a date can hold.
        raise Impossible from error
