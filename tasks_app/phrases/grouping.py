"""Joins neighbouring tokens into phrases, and picks the phrases that say when."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tasks_app.phrases import grammar
from tasks_app.phrases.doubts import SeveralTimes
from tasks_app.phrases.folding import Span
from tasks_app.phrases.parts import Parts, merge
from tasks_app.phrases.rules import Token, Weight

MOST_TOKENS = 40  # No sentence about one time has more.
_STANDS_ALONE = (Weight.SURE, Weight.NAME)


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    parts: Parts
    describes: bool  # It may be about a thing rather than the moment: "Friday's meeting".
    rivals: bool  # It follows "or", "and" or a correction, so it cannot be passed over.


def find_time(text: str, request: Span | None) -> tuple[Parts, list[Span]]:
    """The parts of the sentence's time, and where they stand. `request` is where "remind me" stands."""
    tokens = list(islice(grammar.tokens(text), MOST_TOKENS + 1))
    if len(tokens) > MOST_TOKENS:
        raise SeveralTimes
    runs = list(_runs(text, [token for token in tokens if token.weight is not Weight.HINT]))
    phrases = _phrases(text, [run for run in runs if any(token.weight in _STANDS_ALONE for token in run)])
    chosen = _choose(text, phrases, request)
    parts = merge(phrase.parts for phrase in chosen)
    spans = [(phrase.start, phrase.end) for phrase in chosen]
    if parts.every and not (parts.length or parts.count) and (limit := _stray_limit(runs)):
        parts, spans = merge([parts, limit.parts]), [*spans, (limit.start, limit.end)]
    for hint in (token for token in tokens if token.weight is Weight.HINT):
        parts = replace(hint.parts, **parts.given)
    return parts, spans


def _runs(text: str, tokens: list[Token]) -> Iterator[list[Token]]:
    run: list[Token] = []
    for token in tokens:
        if run and (run[0].weight is Weight.AFTER or not _is_glued(text, run[-1], token)):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def _is_glued(text: str, left: Token, right: Token) -> bool:
    if any(token.parts.unclear and token.weight not in _STANDS_ALONE for token in (left, right)):
        return not text[left.end : right.start].strip()
    return bool(grammar.wording("glue", "[ ,]*{}?[ ,]*").fullmatch(text, left.end, right.start))


def _stray_limit(runs: list[list[Token]]) -> Token | None:
    """The end of a repeat may stand apart from it: "every day take the pills for ten days"."""
    alone = (run[0] for run in runs if len(run) == 1)
    return next((token for token in alone if token.parts.length and not token.parts.length.seconds), None)


def _phrases(text: str, runs: list[list[Token]]) -> list[Phrase]:
    repeats = any(token.parts.every for run in runs for token in run)
    phrases: list[Phrase] = []
    for run in runs:
        previous = phrases[-1] if phrases else None
        phrase = _phrase(text, run)
        if repeats and (since := grammar.just_before("since", text, run[0].start)):
            phrase = replace(phrase, start=since.start(), parts=_as_start(run))
        elif (until := grammar.just_before("until", text, run[0].start)) and _is_end(until.start(), previous, repeats):
            phrase = replace(phrase, start=until.start(), parts=_as_end(run))
        elif repeats and previous and (also := grammar.just_before("also", text, run[0].start)):
            phrase = replace(phrase, start=also.start(), parts=Parts(also=phrase.parts))
        phrases.append(phrase)
    return phrases


def _phrase(text: str, run: list[Token]) -> Phrase:
    start, end = run[0].start, run[-1].end
    lead_in, tail = grammar.just_before("lead_in", text, start), grammar.just_after("tail", text, end)
    possessive = grammar.just_after("possessive", text, tail.end() if tail else end)
    closing = possessive or tail
    return Phrase(
        start=lead_in.start() if lead_in else start,
        end=closing.end() if closing else end,
        parts=merge(token.parts for token in run) if not _has_two_halves(run) else _as_start(run),
        describes=bool(possessive) or all(token.weight is Weight.NAME for token in run),
        rivals=bool(grammar.just_before("rival", text, lead_in.start() if lead_in else start)),
    )


def _has_two_halves(run: list[Token]) -> bool:
    """Days on both sides of "every" are a start and a pattern: "from Monday every Friday"."""
    before, after = _split_at_repeat(run)
    return any(token.parts.weekdays for token in before) and any(token.parts.weekdays for token in after)


def _split_at_repeat(run: list[Token]) -> tuple[list[Token], list[Token]]:
    middle = next((index for index, token in enumerate(run) if token.parts.every), len(run))
    return run[:middle], run[middle:]


def _as_start(run: list[Token]) -> Parts:
    """In "from Monday at 9", Monday bounds the repeat, but the hour belongs to every occurrence."""
    before, after = _split_at_repeat(run)
    days = [token.parts for token in before if token.parts.names_day]
    others = [token.parts for token in before if not token.parts.names_day] + [token.parts for token in after]
    return merge([Parts(since=merge(days) if days else None), *others])


def _as_end(run: list[Token]) -> Parts:
    """A zone after a range holds for both of its ends."""
    before, after = _split_at_repeat(run)
    end = merge(token.parts for token in before)
    return merge([Parts(until=replace(end, zone=None), zone=end.zone), *(token.parts for token in after)])


def _is_end(start: int, previous: Phrase | None, repeats: bool) -> bool:
    """With nothing before it, as in "snooze until 3", "until" names the time itself."""
    return previous is not None and (repeats or start <= previous.end + 1)


def _choose(text: str, phrases: list[Phrase], request: Span | None) -> list[Phrase]:
    """The time beside "remind me" leads, or else the first that describes nothing. Others complete it or are title."""
    if len(phrases) < 2:
        return phrases
    asked = next((phrase for phrase in phrases if request and _touches(text, phrase, request)), None)
    if asked and (asked.describes or asked.parts.shift) and not asked.parts.clock:
        asked = None
    main = asked or next((phrase for phrase in phrases if not phrase.describes), phrases[0])
    return [phrase for phrase in phrases if phrase is main or _belongs(phrase, main, was_asked=main is asked)]


def _touches(text: str, phrase: Phrase, request: Span) -> bool:
    gap = text[phrase.end : request[0]] if phrase.start < request[0] else text[request[1] : phrase.start]
    return not gap.strip(" ,")


def _belongs(phrase: Phrase, main: Phrase, *, was_asked: bool) -> bool:
    ours, theirs = main.parts, phrase.parts
    if theirs.until or theirs.since or theirs.also or theirs.zone or theirs.count or theirs.shift:
        return True
    if phrase.rivals or main.rivals:
        raise SeveralTimes
    if phrase.describes:
        return phrase.start < main.start and not ours.names_day and theirs.offset is None
    if not was_asked or theirs.every:
        return True
    has_day = ours.names_day or ours.every
    has_hour = ours.clock or (ours.offset and ours.offset.seconds)
    if has_hour and not has_day and theirs.names_day:
        # "At eight remind me to pack tomorrow" may mean either day.
        if phrase.start > main.start or theirs.clock:
            raise SeveralTimes
        return True
    if has_hour:
        return bool(theirs.period and not theirs.clock and not theirs.names_day and ours.clock and not ours.period)
    return not (has_day and theirs.names_day and not ours.every)
