"""Works out a day's plan, and what will miss its deadline. It stores nothing."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import when_text
from amaya_site.times import DAY, When
from schedule_app.models import Answer
from schedule_app.planning.backlog import ASSUMED_MINUTES, Chore, backlog, chore_key
from schedule_app.planning.busy import free_time, planning_hours, timed_events, whole_day
from schedule_app.planning.fitting import SHORTEST_PIECE, Fit, Work, fit
from schedule_app.planning.selectors import Block, blocks_of, plan_items
from schedule_app.planning.spans import Span, on_grid, without
from schedule_app.states import OPEN
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence

HORIZON = timedelta(days=60)
FURTHEST_DAY = timedelta(days=30)


@dataclass(frozen=True)
class Risk:
    """A task that will not be finished by its deadline, even if every free hour goes to the plan."""

    task: Task
    title: str
    due: When
    is_overdue: bool
    finish: datetime | None  # None when it does not fit before the horizon.


@dataclass(frozen=True)
class Postponed:
    task: Task
    title: str
    starts: date


@dataclass(frozen=True)
class Plan:
    day: date
    start: datetime  # Nothing is planned before it.
    blocks: list[Block]
    events: list[Occurrence]
    postponed: list[Postponed]  # What gets its first block on a later day, the soonest first.
    risks: list[Risk]

    @property
    def fingerprint(self) -> str:
        """Equal for plans with the same blocks, so a button can say which plan it accepts."""
        blocks = [(block.task.pk, block.occurrence_key, block.span) for block in self.blocks]
        return hashlib.sha256(repr(blocks).encode()).hexdigest()[:12]


def day_to_plan(now: datetime) -> date:
    """Today, or tomorrow once today's hours are as good as over."""
    today = timezone.localdate(now)
    return today if now + SHORTEST_PIECE <= planning_hours(today).end else today + DAY


def plan_propose(*, day: date, now: datetime, start: datetime | None = None) -> Plan:
    """For `day` from `start` on. The days after it are fitted too, which is how a long task gets its share of it."""
    _check_day(day, now)
    that_day, earliest = whole_day(day), on_grid(start or now)
    chores = backlog(now=now, until=now + HORIZON)
    fitted = outlook = _fit(chores, since=earliest, now=now)
    if earliest < that_day.start:
        fitted = _fit(_less_those_due_first(chores, outlook, that_day.start), since=that_day.start, now=now)
    rest_of_day = Span(max(earliest, that_day.start), that_day.end)
    return Plan(
        day=day,
        start=earliest,
        blocks=_blocks(chores, fitted, rest_of_day),
        events=timed_events(Span(max(now, that_day.start), that_day.end)),
        postponed=_postponed(chores, fitted, that_day.end),
        risks=_risks(chores, outlook, now),
    )


def deadlines_at_risk(now: datetime) -> list[Risk]:
    """The earliest deadline first."""
    chores = backlog(now=now, until=now + HORIZON)
    return _risks(chores, _fit(chores, since=on_grid(now), now=now), now)


def _check_day(day: date, now: datetime) -> None:
    today = timezone.localdate(now)
    if not today <= day <= today + FURTHEST_DAY:
        details = {"day": when_text(day), "days": FURTHEST_DAY.days}
        raise InvalidInput(_("I cannot plan %(day)s. Choose today or one of the next %(days)s days.") % details)


def _fit(chores: dict[str, Chore], *, since: datetime, now: datetime) -> Fit:
    """Blocks that the user has taken up count as work done, and so do those accepted for days before `since`."""
    on_the_way = Q(acknowledgment_status__in=OPEN, end_at_utc__gt=now)
    on_the_way &= Q(reminder_time_utc__lt=whole_day(timezone.localdate(since)).start)
    spent: dict[str, list[Span]] = defaultdict(list)
    for block in blocks_of(plan_items().filter(Q(answer=Answer.ACKNOWLEDGE) | on_the_way)):
        spent[chore_key(block.task.pk, block.occurrence_key)].append(block.span)
    under_way = [span for key in chores for span in spent[key] if span.end > since]
    work = [_still_to_do(chore.work, spent[key], now) for key, chore in chores.items()]
    return fit(work, without(free_time(since, now + HORIZON), under_way))


def _still_to_do(work: Work, spent: list[Span], now: datetime) -> Work:
    """A task that has used up its estimate and is still open gets one more short sitting."""
    if not spent:
        return work
    busy_until = max(span.end for span in spent)
    least = 0 if busy_until > now else min(work.minutes, ASSUMED_MINUTES)
    minutes = max(work.minutes - sum(span.minutes for span in spent), least)
    return replace(work, minutes=minutes, not_before=max(busy_until, work.not_before or busy_until))


def _less_those_due_first(chores: dict[str, Chore], outlook: Fit, moment: datetime) -> dict[str, Chore]:
    """What is due before a later day, and can be done in time, belongs to the days before it."""

    def is_due_first(work: Work) -> bool:
        return work.deadline is not None and work.deadline < moment and work.key not in outlook.late

    return {key: chore for key, chore in chores.items() if not is_due_first(chore.work)}


def _blocks(chores: dict[str, Chore], fitted: Fit, stretch: Span) -> list[Block]:
    blocks = [
        Block(chore.task, chore.occurrence_key, piece, chore.title, is_part=piece.end != fitted.finish.get(key))
        for key, chore in chores.items()
        for piece in fitted.pieces.get(key, [])
        if piece.overlaps(stretch)
    ]
    return sorted(blocks, key=lambda block: block.span)


def _postponed(chores: dict[str, Chore], fitted: Fit, day_end: datetime) -> list[Postponed]:
    starts = sorted((pieces[0].start, key) for key, pieces in fitted.pieces.items() if pieces)
    later = ((chores[key], start) for start, key in starts if start >= day_end)
    return [Postponed(one.task, one.title, timezone.localdate(start)) for one, start in later if not one.occurrence_key]


def _risks(chores: dict[str, Chore], outlook: Fit, now: datetime) -> list[Risk]:
    """A series is named once, for its first occurrence at risk."""
    risks: dict[str, Risk] = {}
    for key in outlook.late:
        chore, deadline = chores[key], chores[key].work.deadline
        if chore.due and deadline and deadline <= now + HORIZON:
            risk = Risk(chore.task, chore.title, chore.due, deadline < now, outlook.finish.get(key))
            risks.setdefault(chore.task.pk, risk)
    return list(risks.values())
