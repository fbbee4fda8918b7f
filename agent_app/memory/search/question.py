"""What a search asks for."""

import re
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from agent_app.memory.search.periods import Period, read_periods
from agent_app.memory.search.terms import content_terms, index_terms
from agent_app.memory.search.vocabulary import QUESTION_FRAMES, TIME_WORDS

MOST_CHARS = 1000
MOST_TERMS = 48
_ASKS_WHEN = re.compile(
    r"\bwhen\b|how long|(?:what|which) (?:year|month|day|date)|什么时候|哪一?[天年]|几[月号点]|多久"
)


@dataclass(frozen=True)
class Question:
    text: str
    terms: list[str]
    named_periods: list[Period]  # Read from the words, so they only tilt the ranking.
    time_terms: set[str]  # If it asks when, the words that would tell.
    scope: str
    within: Period | None  # Given as a filter, so nothing outside it is found.
    now: datetime


def read_question(text: str, *, scope: str, within: Period | None, now: datetime) -> Question:
    text = text[:MOST_CHARS]
    periods, rest = read_periods(text, timezone.localdate(now))
    frames = index_terms(QUESTION_FRAMES)
    topic = [term for term in content_terms(rest) if term not in frames]
    terms = topic or list(dict.fromkeys(index_terms(text)))
    time_terms = {*content_terms(TIME_WORDS)} if _ASKS_WHEN.search(text.lower()) else set()
    return Question(text, terms[:MOST_TERMS], periods, time_terms, scope, within, now)
