"""What differs between two plans. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from schedule_app.planning.spans import Span

Row = tuple[str, Span, str]  # A block's key, time and title.


@dataclass(frozen=True)
class Move:
    """Of one task. With no `before` it is new in the plan, and with no `after` it is gone."""

    title: str
    before: list[Span]
    after: list[Span]


def moves_between(before: Sequence[Row], after: Sequence[Row]) -> list[Move]:
    moves: dict[str, Move] = {}
    had, has = ({(key, span) for key, span, _title in rows} for rows in (before, after))
    for key, span, title in sorted([*before, *after], key=lambda row: row[1]):
        if (key, span) not in had & has:
            move = moves.setdefault(key, Move(title, [], []))
            (move.before if (key, span) in had else move.after).append(span)
    return list(moves.values())
