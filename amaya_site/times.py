"""Dates, instants and wall-clock times, and the arithmetic between them.

A wall-clock time is a naive datetime: what a clock on the wall shows, whichever zone the wall is in.
"""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from amaya_site.accounts.scope import current_user

# A date with no time stays a date. Every datetime is also a date, so test for datetime first.
When = date | datetime

DAY = timedelta(days=1)
LONG_AGO = datetime(1600, 1, 1, tzinfo=UTC)  # The start of a span that has none.
_LAST_SECOND = time(23, 59, 59)
# "Half an hour before" is elapsed time, even across a clock change; "the evening before" is wall-clock time.
_LONGEST_ELAPSED_LEAD = timedelta(hours=3)


def wall_clock(when: When, zone: tzinfo) -> datetime:
    """A date reads as its midnight."""
    if not isinstance(when, datetime):
        return datetime.combine(when, time.min)
    return when.astimezone(zone).replace(tzinfo=None, fold=0) if when.tzinfo else when


def instant(when: When, zone: tzinfo | None = None) -> datetime:
    """In UTC. `zone` defaults to the user's. A skipped time lands after the gap, and a doubled one is its first."""
    zone = zone or current_user().zone
    if isinstance(when, datetime) and when.tzinfo:
        return when.astimezone(UTC)
    return wall_clock(when, zone).replace(tzinfo=zone).astimezone(UTC)


def last_instant(when: When, zone: tzinfo) -> datetime:
    """Like `instant`, but a date lasts until its final second."""
    return instant(when if isinstance(when, datetime) else datetime.combine(when, _LAST_SECOND), zone)


def local_day(when: When, zone: tzinfo) -> date:
    return wall_clock(when, zone).date()


def start_of_day(when: When, zone: tzinfo | None = None) -> datetime:
    """In UTC. `zone` defaults to the user's."""
    zone = zone or current_user().zone
    return instant(local_day(when, zone), zone)


def shifted(when: When, *, old: When, new: When, zone: tzinfo) -> When:
    """Where `when` goes if it keeps its place on the wall clock relative to something that moved."""
    if isinstance(when, datetime) and isinstance(old, datetime) and isinstance(new, datetime):
        return instant(wall_clock(when, zone) + (wall_clock(new, zone) - wall_clock(old, zone)), zone)
    days = local_day(new, zone) - local_day(old, zone)
    return instant(wall_clock(when, zone) + days, zone) if isinstance(when, datetime) else when + days


def lead_of(reminder: datetime, *, before: When, zone: tzinfo) -> timedelta:
    """The inverse of `ahead_of`. Negative for a reminder that comes after."""
    elapsed = instant(before, zone) - instant(reminder, zone)
    return elapsed if _is_elapsed(elapsed, before) else wall_clock(before, zone) - wall_clock(reminder, zone)


def ahead_of(when: When, lead: timedelta, zone: tzinfo) -> datetime:
    return instant(when, zone) - lead if _is_elapsed(lead, when) else instant(wall_clock(when, zone) - lead, zone)


def _is_elapsed(lead: timedelta, when: When) -> bool:
    return isinstance(when, datetime) and timedelta(0) <= lead <= _LONGEST_ELAPSED_LEAD


def to_key(when: When, zone: tzinfo) -> str:
    """Wall-clock text that names an occurrence. It sorts by time, and survives a change of zone."""
    return wall_clock(when, zone).isoformat(timespec="seconds") if isinstance(when, datetime) else when.isoformat()


def from_key(key: str) -> When:
    return datetime.fromisoformat(key) if "T" in key else date.fromisoformat(key)


def from_timestamp(seconds: str) -> datetime:
    """As a button's data holds an instant."""
    return datetime.fromtimestamp(int(seconds), UTC)


def placed(when: When, zone: tzinfo) -> When:
    """A wall-clock time becomes an instant; a date stays a date."""
    return instant(when, zone) if isinstance(when, datetime) else when


def as_instant(moment: date | datetime) -> datetime:
    """A date with no time means the user's default hour."""
    if isinstance(moment, datetime):
        return moment.astimezone(UTC)
    return instant(datetime.combine(moment, time(current_user().default_hour)))


def same_time_tomorrow(now: datetime) -> datetime:
    local = now.astimezone(current_user().zone)
    return instant(datetime.combine(local.date() + timedelta(days=1), time(local.hour, local.minute)))


def clock_change(at: datetime, zone: tzinfo) -> timedelta:
    """How far a window's edge must be widened before it is read on the wall clock, which can jump."""
    before, after = ((at + days).astimezone(zone).utcoffset() or timedelta(0) for days in (-DAY, DAY))
    return abs(after - before)
