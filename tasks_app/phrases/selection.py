"""A sentence can mention several times. This picks those that say when, and leaves the others in the title."""

import re
from dataclasses import replace
from itertools import islice

from tasks_app.phrases import grammar
from tasks_app.phrases.ambiguity import SeveralTimes, UnknownZone
from tasks_app.phrases.grouping import Phrase, Run, phrases_of, runs_of
from tasks_app.phrases.normalization import Span
from tasks_app.phrases.parts import Length, Parts, merge
from tasks_app.phrases.rules import Token, Weight

MOST_TOKENS = 40  # No sentence about one time has more.


def find_time(text: str, requests: list[Span]) -> tuple[Parts, list[Span]]:
    """The parts of the sentence's time, and where they stand. `requests` is where "remind me" stands."""
    tokens = list(islice(grammar.tokens(text), MOST_TOKENS + 1))
    if len(tokens) > MOST_TOKENS:
        raise SeveralTimes
    runs = list(runs_of(text, [token for token in tokens if token.weight is not Weight.HINT]))
    phrases = [phrase for phrase in phrases_of(text, runs) if not _is_now_of_an_aside(text, phrase, requests)]
    chosen = _choose(text, phrases, requests)
    parts = merge(phrase.parts for phrase in chosen)
    spans = [(phrase.start, phrase.end) for phrase in chosen]
    if parts.repeats and not parts.length and (limit := _stray_limit(runs, parts)):
        parts, spans = merge([parts, limit.parts]), [*spans, (limit.start, limit.end)]
    for hint in (token for token in tokens if token.weight is Weight.HINT):
        parts = replace(hint.parts, **parts.given)
    return parts, spans


def _is_now_of_an_aside(text: str, phrase: Phrase, requests: list[Span]) -> bool:
    """In "I'm driving now. Remind me to call Tom", now is just when the reminder is not wanted."""
    if not requests or phrase.parts != Parts(offset=Length()):
        return False
    return bool(re.search(r"[,.;!。]| so ", text[phrase.end : min(requests)[0]]))


def _choose(text: str, phrases: list[Phrase], requests: list[Span]) -> list[Phrase]:
    """The time beside "remind me" leads, or else the first plain one."""
    if any(_direction(phrase.parts) > 0 for phrase in phrases):  # "I missed you last week, so call me tomorrow."
        phrases = [phrase for phrase in phrases if _direction(phrase.parts) >= 0]
    candidates = [phrase for phrase in phrases if _can_lead(phrase.parts)]
    if not candidates:
        return [phrase for phrase in phrases if not _is_only_zone(phrase.parts)]
    plain = [phrase for phrase in candidates if not (phrase.describes or phrase.gives_way)] or candidates
    asked = [next((phrase for phrase in plain if _touches(text, phrase, span)), None) for span in requests]
    if len(set(filter(None, asked))) > 1:
        raise SeveralTimes
    main = next(filter(None, asked), plain[0])
    return [phrase for phrase in phrases if phrase is main or _belongs(phrase, main, was_asked=main in asked)]


def _direction(parts: Parts) -> int:
    """Below zero for words that look back, and above it for those that look ahead."""
    return parts.days_ahead or parts.weeks_ahead or parts.months_ahead or parts.years_ahead or 0


def _can_lead(parts: Parts) -> bool:
    return bool(parts.names_day or parts.clock or parts.period or parts.repeats or parts.unclear)


def _is_only_zone(parts: Parts) -> bool:
    return bool(parts.zone or parts.unknown_zone) and not _can_lead(parts)


def _touches(text: str, phrase: Phrase, request: Span) -> bool:
    gap = text[phrase.end : request[0]] if phrase.start < request[0] else text[request[1] : phrase.start]
    return not gap.strip(" ,")


def _belongs(phrase: Phrase, main: Phrase, *, was_asked: bool) -> bool:
    """Whether a second phrase adds to the main one. If it contradicts it instead, merging them declines."""
    ours, theirs = main.parts, phrase.parts
    if _is_only_zone(theirs):
        if ours.offset:
            return False
        raise UnknownZone  # Apart from the time, it may be the zone or the subject: "at 3, fix the UTC bug".
    if not _can_lead(theirs) or (theirs.unclear and ours.repeats):
        return True
    if phrase.gives_way and (ours.names_day or ours.repeats or theirs.offset or theirs.unclear):
        return bool(theirs.month and ours.given.keys() & {"year", "years_ahead", "every"})
    if phrase.rivals or (main.rivals and phrase.start < main.start):
        raise SeveralTimes
    if phrase.describes:
        return phrase.start < main.start and not (theirs.offset or _overlap(ours, theirs))
    return not was_asked or theirs.repeats or _completes_request(phrase, main)


def _completes_request(phrase: Phrase, main: Phrase) -> bool:
    ours, theirs = main.parts, phrase.parts
    if ours.clock and theirs.names_day and not (ours.names_day or ours.repeats):
        if theirs.days_ahead != 0 or theirs.clock:
            raise SeveralTimes  # "I fly tomorrow, remind me at eight to pack" may mean either day.
        return True
    if ours.clock or ours.step or (ours.offset and ours.offset.seconds):
        return False
    return not _overlap(ours, theirs) and not (ours.repeats and theirs.days_ahead is not None)


def _overlap(ours: Parts, theirs: Parts) -> bool:
    return bool((ours.names_day and theirs.names_day) or (ours.clock and theirs.clock))


def _stray_limit(runs: list[Run], parts: Parts) -> Token | None:
    """The end of a repeat may stand apart from it: "every day take the pills for ten days"."""
    for token, *others in runs:
        length = token.parts.length
        if not others and length and (not length.seconds or (parts.step and length.seconds > parts.step.seconds)):
            return token
    return None
