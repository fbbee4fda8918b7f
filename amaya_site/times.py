"""The current user's wall clock. Results are in UTC, where adding a duration is safe across clock changes."""

from datetime import UTC, date, datetime, time, timedelta

from amaya_site.accounts.scope import current_user


def local_instant(day: date, clock: time = time()) -> datetime:
    """A skipped time falls just after the clock change, and a doubled one on its first pass."""
    return datetime.combine(day, clock, current_user().zone).astimezone(UTC)


def as_instant(moment: date | datetime) -> datetime:
    """A date with no time means the user's default hour."""
    if isinstance(moment, datetime):
        return moment.astimezone(UTC)
    return local_instant(moment, time(current_user().default_hour))


def same_time_tomorrow(now: datetime) -> datetime:
    local = now.astimezone(current_user().zone)
    return local_instant(local.date() + timedelta(days=1), time(local.hour, local.minute))
