"""Joins neighbouring tokens into runs, and runs into phrases with the small words around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tasks_app.phrases import grammar
from tasks_app.phrases.ambiguity import SeveralTimes
from tasks_app.phrases.hours import times_of_day
from tasks_app.phrases.parts import Parts, merge
from tasks_app.phrases.rules import Token, Weight

Run = list[Token]


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    parts: Parts
    describes: bool = False  # It is about a thing rather than the moment: "Friday's meeting".
    gives_way: bool = False  # It may be no time at all: "3/5", "now".
    rivals: bool = False  # It follows "or", "and" or a correction, so it cannot be passed over.


def runs_of(text: str, tokens: list[Token]) -> Iterator[Run]:
    run: Run = []
    for token in tokens:
        if run and (run[0].weight is Weight.AFTER or not _is_glued(text, run, token)):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def phrases_of(text: str, runs: list[Run]) -> list[Phrase]:
    repeats = any(token.parts.repeats for run in runs for token in run)
    phrases: list[Phrase] = []
    for run in (run for run in runs if any(token.stands_alone for token in run)):
        previous = phrases[-1] if phrases else None
        bound = _bound(text, run, previous, repeats)
        if bound and previous and not text[previous.end : bound.start].strip(" ,"):
            phrases[-1] = replace(previous, end=bound.end, parts=merge([previous.parts, bound.parts]))
        else:
            phrases.append(bound or _phrase(text, run, merge(token.parts for token in run)))
    return phrases


def _is_glued(text: str, run: Run, right: Token) -> bool:
    left = run[-1]
    if any(token.parts.unclear and not token.stands_alone for token in (left, right)):
        return not text[left.end : right.start].strip()
    if text[left.end : right.start].strip() in ("-", ":", "|"):  # "Friday - 2pm" is no range, unlike "1pm - 2pm".
        return all(_complete_each_other(token.parts, right.parts) for token in run)
    return bool(grammar.wording("glue", "[ ,]*{}?[ ,]*").fullmatch(text, left.end, right.start))


def _complete_each_other(one: Parts, other: Parts) -> bool:
    """A weekday and its date, or a day and an hour."""
    if one.given.keys() == {"weekdays"} and other.days:
        return True
    return one.names_day != other.names_day and bool(one.clock) != bool(other.clock)


def _phrase(text: str, run: Run, parts: Parts) -> Phrase:
    first = run[0].parts
    lead_in = grammar.just_before("lead_in", text, run[0].start)
    if not lead_in and first.names_day and first.days_ahead is None and not first.repeats:
        lead_in = grammar.just_before("date_lead_in", text, run[0].start)
    start = lead_in.start() if lead_in else run[0].start
    tail = grammar.just_after("tail", text, run[-1].end)
    end = tail.end() if tail else run[-1].end
    possessive = grammar.just_after("possessive", text, end)
    return Phrase(
        start=start,
        end=possessive.end() if possessive else end,
        parts=parts,
        describes=bool(possessive or grammar.just_before("topic", text, start)),
        gives_way=not lead_in and all(token.weight is Weight.NAME for token in run),
        rivals=bool(grammar.just_before("rival", text, start)),
    )


def _bound(text: str, run: Run, previous: Phrase | None, repeats: bool) -> Phrase | None:
    """The run as the start, end or second hour of something else, if its marker says that it is one."""
    start = run[0].start
    if repeats and (marker := grammar.just_before("since", text, start)):
        return _marked(text, run, _as_start(run), marker.start())
    if repeats and any(grammar.just_after("since_after", text, token.end) for token in _before_repeat(run)):
        return _marked(text, run, _as_start(run), start)
    # With nothing before it, as in "snooze until 3", "until" names the time itself.
    marker = grammar.just_before("until", text, start)
    if marker and (repeats or (previous and marker.start() <= previous.end + 1)):
        end = _as_end(run)
        if previous and not repeats:
            end = _with_shared_day(previous.parts, end, run)
            end = _with_shared_year(previous.parts, end, text[: run[-1].end])
        return _marked(text, run, end, marker.start())
    if repeats and previous and (marker := grammar.just_before("also", text, start)):
        before = _before_repeat(run)
        hour = Parts(also=(merge(token.parts for token in before),)) if before else Parts()
        return _marked(text, run, merge([hour, *(token.parts for token in run[len(before) :])]), marker.start())
    return None


def _marked(text: str, run: Run, parts: Parts, start: int) -> Phrase:
    return Phrase(start, _phrase(text, run, parts).end, parts)


def _before_repeat(run: Run) -> Run:
    return run[: next((index for index, token in enumerate(run) if token.parts.repeats), len(run))]


def _as_start(run: Run) -> Parts:
    """In "from Monday at 9", Monday bounds the repeat, but the hour belongs to every occurrence."""
    days = [token for token in _before_repeat(run) if token.parts.names_day]
    since = merge(token.parts for token in days) if days else None
    return merge([Parts(since=since), *(token.parts for token in run if token not in days)])


def _as_end(run: Run) -> Parts:
    """A zone after a range holds for both of its ends."""
    before = _before_repeat(run)
    end = merge(token.parts for token in before)
    whole = Parts(until=replace(end, zone=None) if before else None, zone=end.zone, unknown_zone=end.unknown_zone)
    return merge([whole, *(token.parts for token in run[len(before) :])])


def _with_shared_day(start: Parts, end: Parts, run: Run) -> Parts:
    """In "noon to 2pm on Friday" the day comes last, and holds for both ends."""
    until = end.until
    if not (until and until.names_day and start.clock) or start.names_day or not run[0].parts.clock:
        return end
    hour = Parts(clock=until.clock, period=until.period)
    if times_of_day(start)[0] < times_of_day(hour)[0]:
        return merge([replace(end, until=hour), replace(until, clock=None, period=None)])
    if until.days_ahead != 1:  # "10pm until noon on Friday" may start tonight, on Thursday or on Friday.
        raise SeveralTimes
    return end


def _with_shared_year(start: Parts, end: Parts, words: str) -> Parts:
    """In "June 1 to July 3, 2027" the year comes last, and holds for both ends unless New Year is between them."""
    until = end.until
    if not (until and until.month and start.month and re.search(r"(?:\d{4}|year)$", words)):
        return end
    if start.year or start.years_ahead is not None:
        return end
    years_back = int(start.month > until.month)
    if until.years_ahead is not None:
        return replace(end, years_ahead=until.years_ahead - years_back)
    return replace(end, year=until.year and until.year - years_back)
