"""Learns from when the user writes or taps what time suits each conversation."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from agent_app.models import InboxEntry
from agent_app.proactive.kinds import WINDOWS, Kind
from amaya_site.events.models import Event
from amaya_site.events.services import event_record

LEARNED = "proactive_times_learned"
LOOK_BACK = timedelta(days=28)
FEWEST_DAYS = 5
DAY_BEGINS = timedelta(hours=4)  # For someone still up at one, it is the evening before.
_NOON, _DUSK, _LAST_HALF_HOUR = time(12), time(18), time(23, 30)


def waking_day(moment: datetime) -> date:
    return (timezone.localtime(moment) - DAY_BEGINS).date()


def usual_times() -> dict[Kind, time]:
    """As last learned, or else the defaults."""
    learned = Event.objects.filter(event_type=LEARNED).values_list("payload", flat=True).last() or {}
    return {kind: time.fromisoformat(learned[kind]) if kind in learned else WINDOWS[kind].default for kind in Kind}


def times_learn(*, now: datetime) -> None:
    """A conversation keeps its time until there is enough evidence for another."""
    activity = InboxEntry.objects.filter(sent_at_utc__gt=now - LOOK_BACK).values_list("sent_at_utc", flat=True)
    before = usual_times()
    if (after := before | times_suiting(activity)) != before:
        event_record(LEARNED, at=now, **{kind.value: f"{clock:%H:%M}" for kind, clock in after.items()})


def times_suiting(activity: Iterable[datetime]) -> dict[Kind, time]:
    """The morning is when the user usually first appears, the evening when last, and the rest when most often."""
    days = _half_hours_by_day(activity)
    found = {
        Kind.MORNING: _typical([min(day) for day in days if min(day) < _NOON]),
        Kind.FOLLOW_UP: _busiest(days, Kind.FOLLOW_UP),
        Kind.NUDGE: _busiest(days, Kind.NUDGE),
        Kind.EVENING: _typical([max(day) for day in days if max(day) >= _DUSK]),
    }
    return {kind: _within_window(clock, kind) for kind, clock in found.items() if clock}


def _half_hours_by_day(activity: Iterable[datetime]) -> list[set[time]]:
    """Rounded down, or answers that come a little after each greeting would push it later day by day."""
    days: dict[date, set[time]] = defaultdict(set)
    for local in map(timezone.localtime, activity):
        day = waking_day(local)
        days[day].add(time(local.hour, local.minute // 30 * 30) if day == local.date() else _LAST_HALF_HOUR)
    return list(days.values())


def _typical(clocks: list[time]) -> time | None:
    return sorted(clocks)[len(clocks) // 2] if len(clocks) >= FEWEST_DAYS else None


def _busiest(days: list[set[time]], kind: Kind) -> time | None:
    counts = Counter(clock for day in days for clock in sorted(day) if clock == _within_window(clock, kind))
    return next((clock for clock, count in counts.most_common(1) if count >= FEWEST_DAYS), None)


def _within_window(clock: time, kind: Kind) -> time:
    return min(max(clock, WINDOWS[kind].earliest), WINDOWS[kind].latest)
