"""What a sentence is for, and what is left of it as a title."""

import re
from typing import Literal

from amaya_site.text import has_chinese
from tasks_app.phrases import grammar
from tasks_app.phrases.folding import Sentence, Span

Intent = Literal["reminder", "event", "deadline"]

_LOOSE_ENDS = " \t\r\n\u3000,，、;；:："
_FULL_STOPS = ".。!！~～"


def find_requests(text: str) -> list[Span]:
    """Where "remind me" and its like stand."""
    return [match.span() for match in grammar.wording("request").finditer(text)]


def find_intent(text: str, *, requests: list[Span], times: list[Span]) -> Intent | None:
    """With no model Amaya acts on the intent alone, so a sentence that only mentions a time has none."""
    if grammar.wording("call_off").search(text[: requests[0][1] + 6] if requests else text):
        return None
    if requests:
        return "reminder"
    if not times or grammar.wording("chat").search(text):
        return None
    if is_due(text, times) or grammar.wording("duty").search(text):
        return "deadline"
    return "event" if grammar.wording("event").search(text) else None


def is_due(text: str, times: list[Span]) -> bool:
    return any(
        grammar.wording("due_before").match(text, start, end) or grammar.just_before("due_after", text, end)
        for start, end in times
    )


def find_title(sentence: Sentence, *, requests: list[Span], times: list[Span]) -> str:
    """The sentence less its time and its request, in the user's own characters."""
    cuts = [*times, *requests[:1]]
    if requests:
        position = requests[0][1]
        for start, end in sorted(times):
            if not sentence.folded[position:start].strip(" ,"):
                position = max(position, end)
        if link := grammar.just_after("request_link", sentence.folded, position):
            cuts.append(link.span())
    title = _joined(sentence.outside(cuts))
    return _trimmed(title) if cuts else title


def _joined(stretches: list[str]) -> str:
    title = ""
    for stretch in stretches:
        if not stretch.strip(_LOOSE_ENDS + _FULL_STOPS + "?？"):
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
    return grammar.wording("closing", r"(?:[ ,]*{}|[.。!~]){{1,4}}$").search(text, max(0, len(text) - 30))
