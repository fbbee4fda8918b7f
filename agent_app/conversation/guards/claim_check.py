"""Whether a turn that wrote nothing may have left the user thinking that it did.

It goes by what was asked and what is stored. A doubt costs little: the reply is shown under a line that is true anyway.
"""

import re
from datetime import datetime, timedelta

from django.utils import timezone

from agent_app.conversation.guards.claims import goes_along, storing_words
from agent_app.conversation.guards.key_words import key_words
from agent_app.conversation.offline.change_phrases import is_question
from agent_app.conversation.offline.creating import read_request
from agent_app.conversation.offline.plain_requests import asks_for_a_write
from amaya_site.times import instant
from schedule_app.agenda import agenda
from schedule_app.rings.selectors import rings_between
from tasks_app.phrases import Reading, read_time
from tasks_app.selectors import open_tasks

_PLEASE = re.compile(r"(?:好|行|可以)吗\W*$")  # It makes an order polite, and no question.
_TOLERANCE = timedelta(minutes=2)
_DAYS_SEARCHED = 31
_ASSENT_CHARS = 60  # A longer reply may be the work itself, as after "delete the last paragraph".


def makes_false_claim(reply: str, *, said: str, was_asked: bool, now: datetime) -> bool:
    """For a turn that wrote nothing. `said` is the user's own words; `was_asked`, whether they answer a question."""
    claim, said = storing_words(reply), _PLEASE.sub("", said)
    if is_unmet_request(said, now=now):
        return bool(claim) or goes_along(reply)
    if asks_for_a_write(said, now):
        return bool(claim) or (goes_along(reply) and len(reply) <= _ASSENT_CHARS)
    if not claim:
        return False
    readings = [read_time(text, now=timezone.localtime(now)) for text in (f"{said} {reply}", reply)]
    named = readings[0] if readings[0].at and readings[1].at else readings[1]  # The question may hold the day.
    if not is_question(said) and (was_asked or not claim["promise"]):
        return not (named.at and _is_stored(named, key_words(said), now))
    if named.at:  # The model may put a title in other words, so the right time is proof enough.
        return not _is_stored(named, set(), now)
    subject = key_words(said) & key_words(reply[claim.end() :])
    return bool(subject and claim["promise"]) and not _is_stored(named, subject, now)


def promises_missing_reminder(reply: str, *, said: str, now: datetime) -> bool:
    """For a turn that did only things from which no reminder comes, such as storing a fact."""
    return is_unmet_request(said, now=now) and bool(storing_words(reply))


def is_unmet_request(said: str, *, now: datetime) -> bool:
    """Whether the user asks for a reminder at some time, and none exists. "Remind me of the rules" names no time."""
    asked = read_request(said := _PLEASE.sub("", said), now)
    asks = asked.intent == "reminder" and bool(asked.at or asked.declined) and not is_question(said)
    return asks and not _is_stored(asked, key_words(asked.rest), now)


def _is_stored(named: Reading, subject: set[str], now: datetime) -> bool:
    """Whether something in the schedule has the time and the subject, as far as either is named."""
    start = timezone.localdate(instant(named.at) if named.at else now)
    hours = [at for at in (named.at, named.alternative) if isinstance(at, datetime)]
    days = 1 if named.at else _DAYS_SEARCHED
    rings = rings_between(instant(start), instant(start + timedelta(days)), tasks=open_tasks(now=now))
    stored = [(one.title, one.at) for one in agenda(start=start, days=days)]
    stored += [(ring.occurrence.title, ring.at) for ring in rings]
    times = [instant(at) for title, at in stored if not subject or subject & key_words(title)]
    return any(not hours or any(abs(at - hour) <= _TOLERANCE for hour in hours) for at in times)
