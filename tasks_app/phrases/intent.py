"""What a sentence is for, and what is left of it as a title."""

import re
from itertools import islice
from typing import Literal

from amaya_site.text import has_chinese
from tasks_app.phrases import grammar
from tasks_app.phrases.normalization import Sentence, Span

Intent = Literal["reminder", "event", "deadline", "errand"]

_MOST_REQUESTS = 5
_REACH = 30  # How far a small word can stand from what it bears on.
_LOOSE_ENDS = " \t\r\n\u3000,，、;；:："
_FULL_STOPS = ".。!！~～"


def find_requests(text: str) -> list[Span]:
    """Where "remind me" and its like stand. There are none in "don't remind me"."""
    requests = [match.span() for match in islice(grammar.wording("request").finditer(text), _MOST_REQUESTS)]
    call_off = grammar.wording("call_off").search(text, 0, requests[0][1] + _REACH) if requests else None
    return [] if call_off and call_off.start() < requests[0][1] else requests


def find_intent(text: str, *, requests: list[Span], times: list[Span]) -> Intent | None:
    """With no model Amaya acts on the intent alone, so a sentence that only mentions a time has none."""
    if requests:
        return "reminder"
    if not times:
        return None
    rest = _blanked(text, times)
    if any(grammar.wording(name).search(rest.strip()) for name in ("chat", "call_off", "request")):
        return None
    if is_due(text, times) or grammar.wording("duty").search(rest):
        return "deadline"
    if grammar.wording("event").search(rest.strip()):
        return "event"
    leads = min(times)[0] == 0
    return "errand" if leads and not grammar.wording("remark").match(rest.lstrip(" ,")) else None


def is_putting_off(text: str, *, requests: list[Span], times: list[Span]) -> bool:
    """Whether it says "snooze" or the like, and names nothing of its own to be reminded of."""
    verbs = [match.span() for match in islice(grammar.wording("put_off").finditer(text), _MOST_REQUESTS)]
    if not verbs:
        return False
    rest = grammar.wording("put_off_filler").sub("", _blanked(text, [*verbs, *requests, *times]))
    return not rest.strip(_LOOSE_ENDS + _FULL_STOPS + "?")


def _blanked(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def is_due(text: str, times: list[Span]) -> bool:
    return any(
        grammar.wording("due_before").match(text, start, end) or grammar.just_before("due_after", text, end)
        for start, end in times
    )


def find_title(sentence: Sentence, *, requests: list[Span], times: list[Span]) -> str:
    """The sentence less its time and its request, in the user's own characters."""
    cuts = [*times, *_request_cuts(sentence.folded, requests, times)]
    title = _joined(sentence.outside(cuts))
    title = _trimmed(title) if cuts else title
    if not title and requests and grammar.wording("alarm").search(sentence.folded, *requests[0]):
        return _trimmed(_joined(sentence.outside(times)))  # "Wake me up" is its own title.
    return title


def _request_cuts(text: str, requests: list[Span], times: list[Span]) -> list[Span]:
    """The first request, any that follows straight on ("别忘了九点提醒我"), and the "to" that leads to the title."""
    if not requests:
        return []
    cuts, position = requests[:1], requests[0][1]
    for start, end in sorted([*times, *requests[1:]]):
        if start >= position and not text[position:start].strip(" ,"):
            cuts, position = [*cuts, (start, end)], end
    link = grammar.just_after("request_link", text, position)
    return [*cuts, link.span()] if link else cuts


def _joined(stretches: list[str]) -> str:
    title = ""
    for stretch in stretches:
        if not stretch.strip().strip(_LOOSE_ENDS + _FULL_STOPS + "?？"):
            continue
        left, right = title.rstrip(_LOOSE_ENDS), stretch.lstrip()
        needs_space = left and right[0] not in _LOOSE_ENDS + _FULL_STOPS and not has_chinese(left[-1] + right[0])
        had_comma = title.rstrip() != left and right[0] not in _LOOSE_ENDS
        title = (title.rstrip() if had_comma else left) + (" " if needs_space else "") + right
    return title.strip(_LOOSE_ENDS)


def _trimmed(title: str) -> str:
    """Drops "please", "有个" and the like from the ends."""
    sentence = Sentence(title)
    opening = grammar.wording("opening", r"(?:{}[ ,:]*|[-.。] ){{1,4}}").match(sentence.folded)
    closing = _closing(sentence.folded)
    kept = "".join(sentence.outside(match.span() for match in (opening, closing) if match))
    return kept.strip(_LOOSE_ENDS)


def _closing(text: str) -> re.Match[str] | None:
    return grammar.wording("closing", r"(?:[ ,]*{}|[.。!~]){{1,4}}$").search(text, max(0, len(text) - _REACH))
