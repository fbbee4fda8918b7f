"""Declares prompt sections, and renders them within a budget."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db import DatabaseError

from amaya_site.discovery import discover

logger = logging.getLogger(__name__)

# `system` is for what seldom changes, since any change there spoils the provider's cache.
Place = Literal["world", "system"]
Lines = Callable[[datetime], list[str]]

_CUT_NOTE = "(more not shown)"


@dataclass(frozen=True)
class _Section:
    heading: str
    order: int
    place: Place
    lines: Lines


_sections: list[_Section] = []


def section(heading: str, *, order: int, place: Place = "world") -> Callable[[Lines], Lines]:
    """The function takes the present time and returns its lines, the most important first."""

    def register(lines: Lines) -> Lines:
        _sections.append(_Section(heading, order, place, lines))
        return lines

    return register


def render_sections(place: Place, now: datetime, *, max_chars: int | None = None) -> str:
    """Within `max_chars`, the sections take a line each in turn, so that a long one cannot crowd out the rest."""
    discover("context")
    chosen = sorted((s for s in _sections if s.place == place), key=lambda s: s.order)
    waiting = {f"## {s.heading}": lines for s in chosen if (lines := _lines(s, now))}
    shown = waiting if max_chars is None else _fit_to_budget(waiting, max_chars)
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in shown.items())[:max_chars]


def _lines(section: _Section, now: datetime) -> list[str]:
    try:
        return section.lines(now)
    except DatabaseError:
        raise
    except Exception:  # A fault in one section must not silence the whole conversation.
        logger.exception("The prompt section %r failed", section.heading)
        return ["(unavailable just now)"]


def _fit_to_budget(waiting: dict[str, list[str]], max_chars: int) -> dict[str, list[str]]:
    room = max_chars - sum(len(heading) + len(_CUT_NOTE) + 4 for heading in waiting)
    taken = dict.fromkeys(waiting, 0)
    for position in range(max(map(len, waiting.values()), default=0)):
        for heading, lines in waiting.items():
            if taken[heading] == position < len(lines) and len(lines[position]) < room:
                room -= len(lines[position]) + 1
                taken[heading] += 1
    return {
        heading: lines if taken[heading] == len(lines) else [*lines[: taken[heading]], _CUT_NOTE]
        for heading, lines in waiting.items()
    }
