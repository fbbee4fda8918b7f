"""When an occurrence rings. It follows from the task, the overrides and the settings, and nothing is stored here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from amaya_site.accounts.scope import current_user
from amaya_site.times import (
    When,
    ahead_of,
    as_instant,
    from_key,
    instant,
    last_instant,
    local_day,
    placed,
    shifted,
    to_key,
)
from schedule_app.rings.nagging import AGAIN, after_pause, asks_again, time_again
from tasks_app.models import Task, TaskKind, TaskOccurrence
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import RECENT
from tasks_app.overrides import Override
from tasks_app.series import dose_leads

EVENT_LEAD = timedelta(minutes=15)
DEADLINE_LEAD = timedelta(hours=1)
# The names of the default rings. One that was asked for is named by its lead in seconds.
DEFAULT_NAMES = ("start", "due")
_JUST_BEFORE = timedelta(hours=3)  # So near its deadline, a ring is no advance notice even across midnight.

# When another occurrence of the series next comes due, after a given time.
NextDue = Callable[[Occurrence, datetime], datetime | None]


@dataclass(frozen=True)
class Ring:
    occurrence: Occurrence
    name: str
    at: datetime
    # Tells it from the task's other rings. Moving the occurrence changes it; a change of zone does not.
    key: str = ""
    is_armed: bool = True  # False if it had passed when the task was made or given new times, or is merged.
    has_rung: bool = False
    is_merged: bool = False  # It was snoozed until after the next occurrence, whose ring stands for both.
    is_moved: bool = False  # The user chose its time, by snoozing or moving it.
    is_snoozed: bool = False
    wording: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def is_default(self) -> bool:
        return self.name in DEFAULT_NAMES

    @property
    def is_notice(self) -> bool:
        """Whether it comes ahead of an event or a deadline, so that answering it leaves the occurrence open."""
        occurrence = self.occurrence
        if self.name == AGAIN:
            return False
        if occurrence.kind == TaskKind.DUE:
            return not _is_on_the_day(self.at, occurrence.at, occurrence.task) and self.at < occurrence.at_utc
        return occurrence.kind == TaskKind.EVENT or (occurrence.task.is_series and self.name not in ("0", "start"))

    @property
    def title(self) -> str:
        return self.wording.get("title", self.occurrence.title)

    @property
    def priority(self) -> str:
        return self.wording.get("priority", self.occurrence.task.priority)


def rings_of(occurrence: Occurrence, next_due: NextDue = lambda occurrence, after: None) -> list[Ring]:
    """In order, past ones included: those asked for, the defaults that they leave room for, and the user's say."""
    rings = _planned(occurrence)
    if rings and not any(ring.is_armed for ring in rings):
        rings = _with_fallback(rings, next_due)
    if occurrence.task.pauses and not occurrence.task.keeps_to_calendar:
        rings = [ring if ring.has_rung else _held_by_pause(ring) for ring in rings]
    if overrides := occurrence.overrides:
        rings = list(_overridden(occurrence, rings, overrides, next_due))
    if occurrence.record and asks_again(occurrence.task):
        rings += _rings_again(occurrence, rings, next_due)
    return sorted(rings, key=lambda ring: ring.at)


def ring_leads(task: Task) -> dict[str, timedelta]:
    """By name, how long before its occurrence each ring that was asked for comes."""
    doses = dose_leads(task)
    leads = [one.lead for one in task.asked_reminders if one.lead not in doses] + [timedelta(0)] * bool(doses)
    return {_name_of_lead(lead): lead for lead in leads}


def rung_out(task: Task, rows: Iterable[TaskOccurrence], *, before: datetime) -> set[str]:
    """The keys of a series' rows that plainly have no ring left, which is quicker to tell than to derive their rings.

    A long notice on a dense series keeps hundreds of such rows ahead of the present.
    """
    names = ring_leads(task)
    if not names or task.due or asks_again(task):  # Each can add a ring to those that were asked for.
        return set()
    return {
        row.key
        for row in rows
        if not (row.ring_overrides or row.moved_to)
        and all(
            (at := row.rung.get(f"{row.key}|{row.key}||{name}")) and datetime.fromisoformat(at) < before
            for name in names
        )
    }


def ring_name(ring_key: str) -> str:
    return ring_key.rpartition("|")[2]


def placement_key(occurrence: Occurrence) -> str:
    """Which occurrence it is, and where it now stands."""
    task, record = occurrence.task, occurrence.record
    if not task.is_series:
        return f"|{to_key(occurrence.at, UTC)}"
    where = record.moved_to if record and record.moved_to else occurrence.key
    # A time that the clocks skip may be on record as the one that it lands on, though that differs from zone to zone.
    landed = f"{occurrence.key}|{to_key(placed(from_key(where), task.zone), task.zone)}" if record else ""
    is_on_record = record and any(key.startswith(landed) for key in (*record.rung, *record.ring_overrides))
    return landed if is_on_record else f"{occurrence.key}|{where}"


def _name_of_lead(lead: timedelta) -> str:
    return f"{lead.total_seconds():.0f}"


def _armed_at(occurrence: Occurrence) -> datetime:
    own = occurrence.record and occurrence.record.armed_at_utc
    return max(occurrence.task.armed_at, own) if own else occurrence.task.armed_at


def _rang_at(occurrence: Occurrence, ring_key: str) -> datetime | None:
    stored = occurrence.record and occurrence.record.rung.get(ring_key)
    return datetime.fromisoformat(stored) if stored else None


def _as_first_known(occurrence: Occurrence, ring_key: str, at: datetime) -> str:
    """One that was moved or has come due gets a new key when its series changes hour, but has the same rings."""
    record = occurrence.record
    if record and record.due_at_utc and ring_key not in record.rung:
        for key in record.rung:
            if ring_name(key) == ring_name(ring_key) and _rang_at(occurrence, key) == at:
                return key
    known = [*record.rung, *record.ring_overrides] if record and record.moved_to else []
    return next((key for key in known if key.partition("|")[2] == ring_key.partition("|")[2]), ring_key)


def _ring(occurrence: Occurrence, name: str, *choices: datetime) -> Ring:
    """At the first of `choices` that had not yet passed. One that has rung stays at the time when it did."""
    task, armed_at, due = occurrence.task, _armed_at(occurrence), ""
    placement = placement_key(occurrence)
    if name == "due" and occurrence.due:  # An event's deadline can move while its start stays put.
        is_anchor = occurrence.due == occurrence.at
        due = placement.partition("|")[2] if is_anchor else to_key(occurrence.due, task.zone if task.is_series else UTC)
    key = _as_first_known(occurrence, f"{placement}|{due}|{name}", choices[0])
    if rang_at := _rang_at(occurrence, key):
        return Ring(occurrence, name, rang_at, key, has_rung=True)
    at = next((at for at in choices if at > armed_at), choices[0])
    return Ring(occurrence, name, at, key, is_armed=at > armed_at)


def _planned(occurrence: Occurrence) -> list[Ring]:
    task = occurrence.task
    if task.is_series:
        asked = [_ring(occurrence, name, _ahead_of(occurrence, lead)) for name, lead in ring_leads(task).items()]
    else:
        asked = [_ring(occurrence, _name_of_lead(one.lead), one.at_utc) for one in task.asked_reminders]
    by_time = {ring.at: ring for ring in asked}
    if task.has_default_reminder:
        for name, when, lead in _defaults(occurrence, asked=[ring.at for ring in asked if ring.is_armed]):
            ring = _ring(occurrence, name, *_usual_then_late(when, lead))
            by_time.setdefault(ring.at, ring)
    return [by_time[at] for at in sorted(by_time)]


def _ahead_of(occurrence: Occurrence, lead: timedelta) -> datetime:
    task, anchor = occurrence.task, occurrence.task.anchor
    assert anchor
    if isinstance(anchor, datetime) == isinstance(occurrence.at, datetime):
        return ahead_of(occurrence.at, lead, task.zone)
    # Moved from a whole day to a time, or the other way round: the ring keeps its time of day, but is not too late.
    at = shifted(ahead_of(anchor, lead, task.zone), old=anchor, new=occurrence.at, zone=task.zone)
    assert isinstance(at, datetime)
    return at if occurrence.is_all_day or at <= occurrence.at_utc else occurrence.at_utc - EVENT_LEAD


def _defaults(occurrence: Occurrence, *, asked: list[datetime]) -> Iterator[tuple[str, When, timedelta]]:
    task, start, due = occurrence.task, occurrence.start, occurrence.due
    if start and not asked and occurrence.kind != TaskKind.DUE:
        yield "start", start, EVENT_LEAD
    if due and not any(_is_on_the_day(at, due, task) and at <= last_instant(due, task.zone) for at in asked):
        yield "due", due, DEADLINE_LEAD


def _is_on_the_day(at: datetime, due: When, task: Task) -> bool:
    is_just_before = isinstance(due, datetime) and timedelta(0) <= due - at <= _JUST_BEFORE
    return is_just_before or local_day(at, task.zone) == local_day(due, task.zone)


def _usual_then_late(when: When, lead: timedelta) -> list[datetime]:
    """The later time is for a task made or moved at such short notice that the usual one has passed."""
    if isinstance(when, datetime):
        return [when - lead, when]
    return [as_instant(when), instant(datetime.combine(when, current_user().day_end))]


def _with_fallback(passed: list[Ring], next_due: NextDue) -> list[Ring]:
    """Every ring has passed unsent. So it rings at the occurrence's own time or, if an edit is the cause, at once."""
    occurrence = passed[0].occurrence
    if not occurrence.task.is_reminder_only:
        name = "due" if occurrence.kind == TaskKind.DUE else "start"
        late = _ring(occurrence, name, *_usual_then_late(occurrence.at, timedelta(0)))
        if late.is_armed:
            return [*(ring for ring in passed if ring.key != late.key), late]
    if _is_owed_at_once(occurrence, next_due):
        return [*passed[:-1], replace(passed[-1], at=_armed_at(occurrence), is_armed=True)]
    return passed


def _is_owed_at_once(occurrence: Occurrence, next_due: NextDue) -> bool:
    task, record, armed_at = occurrence.task, occurrence.record, _armed_at(occurrence)
    if record and record.rung:
        return False
    was_changed = (
        bool(record and record.armed_at_utc == armed_at)
        if task.is_series
        else armed_at > (task.recorded_since_utc or task.created_at_utc)
    )
    if not was_changed:
        return False
    if not task.is_reminder_only:
        return occurrence.over_at_utc > armed_at
    if local_day(armed_at, task.zone) != local_day(occurrence.at, task.zone) and armed_at - occurrence.at_utc > RECENT:
        return False
    following = next_due(occurrence, occurrence.at_utc)
    return following is None or following > armed_at


def _held_by_pause(ring: Ring) -> Ring:
    """What repeats after completion needs no ring kept for it, since it asks again."""
    task = ring.occurrence.task
    at = after_pause(task, ring.at)
    return replace(ring, at=at) if at and (at == ring.at or not task.is_series) else replace(ring, is_armed=False)


def _rings_again(occurrence: Occurrence, rings: list[Ring], next_due: NextDue) -> list[Ring]:
    """Those that have lately rung, and the next. Each follows from the last, so they never pile up."""
    task, record = occurrence.task, occurrence.record
    assert record
    taken = {key for key, said in occurrence.overrides.items() if said.at or said.is_cancelled}
    placement = placement_key(occurrence)
    rung = [
        Ring(occurrence, AGAIN, datetime.fromisoformat(at), key, has_rung=True)
        for key, at in record.rung.items()
        if ring_name(key) == AGAIN and key.startswith(f"{placement}|") and key not in taken
    ]
    asked = [ring.at for ring in (*rings, *rung) if ring.has_rung and (not ring.is_notice or ring.is_moved)]
    last = max(asked, default=record.due_at_utc)
    waiting = [ring for ring in rings if ring.is_armed and not ring.has_rung and last and ring.at > last]
    if not last or any(ring.is_moved for ring in waiting) or any(ring.is_merged for ring in rings):
        return rung
    at = time_again(occurrence, last=last, after=max(_armed_at(occurrence), task.updated_at_utc))
    while at and (key := f"{placement}|{at.timestamp():.0f}|{AGAIN}") in taken:
        at = time_again(occurrence, last=last, after=at)
    takes_over = [ring.at for ring in waiting] + [next_due(occurrence, occurrence.at_utc)]
    if not at or any(other and other <= at for other in takes_over):
        return rung
    return [*rung, Ring(occurrence, AGAIN, at, key)]


def _overridden(
    occurrence: Occurrence, rings: list[Ring], overrides: dict[str, Override], next_due: NextDue
) -> Iterator[Ring]:
    def wording(name: str) -> dict[str, str]:
        namesakes = (said for key, said in overrides.items() if ring_name(key) == name)
        return {field: value for said in namesakes for field, value in said.wording.items()}

    timed = {key: said for key, said in overrides.items() if said.at or said.is_cancelled}
    for ring in rings:
        if not any(key == ring.key or _still_replaces(key, said, ring) for key, said in timed.items()):
            yield replace(ring, wording=wording(ring.name))
    for key, said in timed.items():
        if not said.is_cancelled:
            yield replace(_at_chosen_time(occurrence, key, said, next_due), wording=wording(ring_name(key)))


def _still_replaces(key: str, said: Override, ring: Ring) -> bool:
    """Whether a move or a cancellation holds for a ring whose occurrence has been given another time since.

    On another day it has fresh rings, and so has a plain one-off that is told a new time. A snooze replaces nothing.
    """
    occurrence, task = ring.occurrence, ring.occurrence.task
    if ring_name(key) != ring.name or (task.is_reminder_only and not task.is_series):
        return False
    then = from_key(key.split("|")[1])
    if isinstance(then, datetime) and key.startswith("|"):
        then = then.replace(tzinfo=UTC)
    if local_day(then, task.zone) != local_day(occurrence.at, task.zone):
        return False
    if said.is_cancelled:
        return True
    if said.snoozed_at or not said.at or said.at <= _armed_at(occurrence):
        return False
    return task.is_reminder_only or said.at <= last_instant(occurrence.at, task.zone)


def _at_chosen_time(occurrence: Occurrence, key: str, said: Override, next_due: NextDue) -> Ring:
    assert said.at
    ring = Ring(occurrence, ring_name(key), said.at, key, is_moved=True, is_snoozed=bool(said.snoozed_at))
    if (rang_at := _rang_at(occurrence, key)) and rang_at >= said.at:
        return replace(ring, at=rang_at, has_rung=True)
    # Its time may have passed while the task was closed.
    ring = replace(ring, at=max(said.at, _armed_at(occurrence)))
    if said.snoozed_at and occurrence.task.is_reminder_only:
        following = next_due(occurrence, max(said.snoozed_at, occurrence.at_utc))
        if following and following <= ring.at:
            return replace(ring, is_armed=False, is_merged=True)
    return ring
