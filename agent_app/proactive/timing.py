"""When the next conversation is due."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice

from django.utils import timezone

from agent_app.proactive.active_hours import usual_times
from agent_app.proactive.backoff import Attention
from agent_app.proactive.kinds import Kind
from agent_app.proactive.misses import has_new_miss
from amaya_site.accounts.scope import current_user
from amaya_site.events.services import bookmark_get, bookmark_set
from amaya_site.times import DAY, instant
from schedule_app.planning.spans import Span

STALE_AFTER = timedelta(minutes=45)
SETTLING_IN = timedelta(hours=6)  # After a user's first message.
LULL = timedelta(minutes=10)  # After any message, so as not to cut into a conversation.
LONGEST_HOLD = timedelta(hours=3)
BEFORE_QUIET_HOURS = timedelta(minutes=30)
# Users' automatic times are spread out, and kept off the round hour, when reminders crowd the queue.
_SPREAD_SECONDS = range(60, 600)


@dataclass(frozen=True, order=True)
class Slot:
    at: datetime
    kind: Kind
    stale_at: datetime
    is_extra: bool = False  # Amaya has backed off, and would be silent then but for a new miss.


def next_slot(now: datetime) -> Slot | None:
    """The first that is neither dealt with nor stale. It may have come already."""
    if not (kinds := [kind for kind in Kind if not kind.is_off]):
        return None
    attention, slots = Attention.read(), []
    if period := attention.open_period(now):
        since, until = period
        enabled = [kind for kind in kinds if kind.chosen_time or attention.first_heard]
        ahead = _slots_ahead(enabled, attention, since=since, now=now)
        slots += _first_of_each(ahead, lambda slot: slot.at <= until)
    if has_new_miss(now):
        ahead = _slots_ahead(kinds, attention, since=current_user().created_at_utc, now=now)
        extra = _first_of_each(ahead, lambda slot: attention.has_room_for_a_miss(slot.kind, slot.at))
        slots += [replace(slot, is_extra=True) for slot in extra]
    return min(slots, default=None)


def slot_close(slot: Slot) -> None:
    bookmark_set(_bookmark(slot.kind), at=slot.at)


def quiet_hours_from(moment: datetime) -> Span | None:
    """The do-not-disturb period that `moment` lies in, or else the next. It may cross midnight."""
    start, end = current_user().dnd_start, current_user().dnd_end
    if start is None or end is None or start == end:
        return None
    days = (timezone.localdate(moment) + DAY * offset for offset in (-1, 0, 1))
    periods = (
        Span(instant(datetime.combine(day, start)), instant(datetime.combine(day + DAY * (end < start), end)))
        for day in days
    )
    return next(period for period in periods if period.end > moment)


def _slots_ahead(kinds: list[Kind], attention: Attention, *, since: datetime, now: datetime) -> list[Iterator[Slot]]:
    """Each kind's, in order, worked out only as far as they are read."""
    # Choosing 08:00 at twenty past must not set it off at once.
    since = max(since, current_user().updated_at_utc.replace(second=0, microsecond=0))
    usual, first_day = usual_times(), timezone.localdate(max(since, now))
    days = [first_day + DAY * offset for offset in (-1, 0, 1, 2)]
    by_kind = (_slots(kind, days, usual[kind], attention, since=since) for kind in kinds)
    return [(slot for slot in slots if max(now, slot.at) < slot.stale_at) for slots in by_kind]


def _first_of_each(by_kind: list[Iterator[Slot]], is_allowed: Callable[[Slot], bool]) -> list[Slot]:
    return [slot for slots in by_kind for slot in islice(filter(is_allowed, slots), 1)]


def _slots(kind: Kind, days: list[date], usual: time, attention: Attention, *, since: datetime) -> Iterator[Slot]:
    closed = bookmark_get(_bookmark(kind))
    for day in days:
        chosen = kind.chosen_time
        at = (
            _after_quiet_hours(instant(datetime.combine(day, chosen)))
            if chosen
            else _automatic_time(kind, day, usual, attention)
        )
        if at is None or at < since or (closed and at <= closed):
            continue
        stale_at = min(at + STALE_AFTER, quiet.start) if (quiet := quiet_hours_from(at)) else at + STALE_AFTER
        if not chosen and attention.last_heard:
            at = max(at, attention.last_heard + LULL)
        yield Slot(at, kind, stale_at)


def _automatic_time(kind: Kind, day: date, usual: time, attention: Attention) -> datetime | None:
    at = instant(datetime.combine(day, usual))
    quiet = quiet_hours_from(at)
    if kind == Kind.EVENING and quiet and at - LONGEST_HOLD < quiet.start < at + BEFORE_QUIET_HOURS:
        at = quiet.start - BEFORE_QUIET_HOURS  # By the end of a quiet night, a review would be of no use.
    spread = _SPREAD_SECONDS[zlib.crc32(current_user().pk.encode()) % len(_SPREAD_SECONDS)]
    held = _after_quiet_hours(at + timedelta(seconds=spread))
    return None if held and attention.first_heard and held < attention.first_heard + SETTLING_IN else held


def _after_quiet_hours(at: datetime) -> datetime | None:
    """Until do-not-disturb ends, or for good if that is long after or on another day."""
    quiet = quiet_hours_from(at)
    if quiet is None or at < quiet.start:
        return at
    is_soon = quiet.end - at <= LONGEST_HOLD and timezone.localdate(quiet.end) == timezone.localdate(at)
    return quiet.end if is_soon else None


def _bookmark(kind: Kind) -> str:
    return f"proactive_{kind}"
