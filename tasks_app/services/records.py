"""The rows that record occurrences: making them, and keeping them with their occurrences when a task's times change."""

from collections import defaultdict, deque
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import islice
from typing import Any

from django.db.models import F, Q
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_actor
from amaya_site.errors import InvalidInput
from amaya_site.times import DAY, from_key, instant, last_instant, local_day, to_key, wall_clock
from tasks_app.models import STATUS_OF, Outcome, Task, TaskOccurrence, TaskStatus
from tasks_app.outcomes import RECENT
from tasks_app.overrides import Override
from tasks_app.recurrence import parse_rule
from tasks_app.series import is_planned, isolated, occurrence_keys

AMAYA = "scheduler"  # Who decided an outcome that nobody gave.
# With more occurrences a day than this, nobody thinks of one of them as having changed its hour.
_MOST_MATCHED_A_DAY = 48
_SAME_DOSE_WITHIN = timedelta(hours=3)
_LONGEST_LADDER = timedelta(minutes=30)


def record_ensure(task: Task, key: str, *, now: datetime) -> TaskOccurrence:
    """A new row is blank and goes in unseen by Undo, which then only ever has columns to put back."""
    row = task.exceptions.filter(key=key).first()
    return row or TaskOccurrence.objects.bulk_create([TaskOccurrence(task=task, key=key, updated_at_utc=now)])[0]


def check_done_at(done_at: datetime | None, now: datetime) -> None:
    if done_at and done_at > now:
        raise InvalidInput(_("The time when it was done cannot be in the future."))


def outcome_columns(outcome: Outcome, *, now: datetime, done_at: datetime | None = None) -> dict[str, Any]:
    is_open = outcome == Outcome.OPEN
    return {
        "status": STATUS_OF[outcome],
        "completed_at_utc": (done_at or now) if outcome == Outcome.DONE else None,
        "decided_at_utc": None if is_open else now,
        "decided_by": "" if is_open else current_actor(),
    }


def record_set_outcome(
    row: TaskOccurrence, outcome: Outcome, *, now: datetime, done_at: datetime | None = None
) -> None:
    """In memory."""
    for name, value in outcome_columns(outcome, now=now, done_at=done_at).items():
        setattr(row, name, value)


def record_reschedule(row: TaskOccurrence, *, now: datetime) -> None:
    """In memory, for an occurrence that has been given a new time: it is open again, and has yet to come due."""
    if row.status == STATUS_OF[Outcome.MISSED]:  # Any snooze ended with the miss.
        row.ring_overrides = {key: said for key, said in row.ring_overrides.items() if not said.get("snoozed_at")}
    record_set_outcome(row, Outcome.OPEN, now=now)
    row.due_at_utc = row.seen_at_utc = row.raised_at_utc = None
    row.arm(now)


def records_arm_recent(task: Task, *, now: datetime) -> None:
    """For a task that is open again: the occurrence that has only just passed, unrung, rings after all."""
    if task.is_open and not task.is_series and task.is_reminder_only and (task.reminder_time_utc or now) < now:
        record_ensure(task, "", now=now)  # If it is too old to ring, the reconciler needs a row to record the miss.
    if not (task.is_series and task.is_open):
        return
    with isolated(task):
        passed = deque(occurrence_keys(task, since=max(now - RECENT, task.created_at_utc), until=now), maxlen=1)
        for row in (record_ensure(task, key, now=now) for key in passed):
            if not row.rung and row.status == TaskStatus.TODO:
                row.arm(now)
                row.save()


def records_ring_again(task: Task, *, now: datetime) -> None:
    """For a task that is back from deletion: a ring that was still asking lost its item, and so rings afresh."""
    cut_short = task.exceptions.filter(status=TaskStatus.TODO, rang_at_utc__gte=now - _LONGEST_LADDER)
    for row in cut_short.exclude(seen_at_utc__gte=F("rang_at_utc")):
        key = max(row.rung, key=lambda ring_key: datetime.fromisoformat(row.rung[ring_key]))
        said = Override.from_json(row.ring_overrides.get(key, {}))
        if not (said.is_cancelled or (said.at and said.at > now) or _was_put_off(task, row, key)):
            row.ring_overrides = row.ring_overrides | {key: replace(said, at=now, snoozed_at=now).to_json()}
            row.arm(now)
            row.save()


def _was_put_off(task: Task, row: TaskOccurrence, ring_key: str) -> bool:
    """Whether it has been moved on from the place that this ring was about, and so has another ring to come."""
    place = row.moved_to or row.key or (task.anchor and to_key(task.anchor, UTC))
    return not row.due_at_utc and f"|{place}|" not in ring_key


def records_freeze_history(series: list[Task], *, now: datetime) -> None:
    """Before a change of zone, which must not move the events that are over."""
    by_id = {task.pk: task for task in series}
    attended = TaskOccurrence.objects.filter(status=TaskStatus.DONE, due_at_utc=None, key__gt="")
    for row in (row for row in attended if row.task_id in by_id):
        with isolated(by_id[row.task_id]):
            _freeze_if_history(row, by_id[row.task_id].zone, now)
            TaskOccurrence.objects.filter(pk=row.pk).update(due_at_utc=row.due_at_utc)


def records_follow_back(task: Task, day: date) -> None:
    """For a flight back into a day that was over when the series changed its hour, and must not come due twice."""
    if len(keys := _keys_on(task, day)) > _MOST_MATCHED_A_DAY:
        return
    of_the_day = task.exceptions.filter(key__gte=str(day), key__lt=str(day + DAY))
    rows = {row.key: row for row in of_the_day[: _MOST_MATCHED_A_DAY + 1]}
    for old, new in _successors(sorted(rows), keys, task).items():
        rows[old].store(key=new)


def records_follow(task: Task, *, before: Task, now: datetime) -> None:
    """When a series changes its hour, a day that was done, skipped, moved or snoozed stays so."""
    if task.is_series and before.is_series:
        _follow_series(task, before, now)
        records_drop_left(task)
    elif task.is_series:
        _begin_series(task, before, now)
    elif before.is_series:
        _end_series(task, now)
    elif task.anchor != before.anchor or any(one.at_utc > now for one in task.asked_reminders):
        for row in task.exceptions.filter(key="").exclude(due_at_utc=None, status=TaskStatus.TODO):
            record_reschedule(row, now=now)
            row.save()


def records_drop_left(task: Task) -> None:
    """What repeats after completion has one open occurrence. Any other is one that it has moved away from."""
    if task.repeats_after_completion:
        task.exceptions.filter(status=TaskStatus.TODO).exclude(key=task.series_start).delete()


def _follow_series(task: Task, before: Task, now: datetime) -> None:
    today = local_day(now, task.zone)
    said_something = Q(due_at_utc=None) & (~Q(status=TaskStatus.TODO) | Q(moved_to__gt="") | Q(rings_until_utc__gt=now))
    todays_keys = _keys_on(before, today)
    # A dense series can have hundreds of rows that only note a notice. Those that the new rule lacks do no harm.
    from_today = Q(key__gte=str(today)) if len(todays_keys) <= _MOST_MATCHED_A_DAY else Q()
    by_day: dict[date, dict[str, TaskOccurrence]] = defaultdict(dict, {today: {}})
    for row in task.exceptions.filter(from_today | said_something, key__gt=""):
        by_day[local_day(from_key(row.key), task.zone)][row.key] = row
    for day, rows in by_day.items():
        old_keys = todays_keys if day == today else _keys_on(before, day)
        successors = _successors(old_keys, _keys_on(task, day), task)
        for old, new in successors.items():
            if new not in rows and (old in rows or _is_left_behind(task, old, new, now)):
                _carry_over(rows.pop(old) if old in rows else record_ensure(task, old, now=now), new, task, now)
        for row in rows.values():
            if not row.due_at_utc and row.status != TaskStatus.DONE:
                _drop_if_gone(row, task, before, now)


def _keys_on(task: Task, day: date) -> list[str]:
    with isolated(task):
        return list(islice(occurrence_keys(task, since=day, until=day + DAY), _MOST_MATCHED_A_DAY + 1))
    return []


def _successors(old: list[str], new: list[str], task: Task) -> dict[str, str]:
    """For one day: which new key stands for each old one that has gone."""
    if max(len(old), len(new)) > _MOST_MATCHED_A_DAY:
        return {}
    if len(old) == len(new):
        return {was: now for was, now in zip(old, new, strict=True) if was not in new and now not in old}

    def apart(one: str, other: str) -> timedelta:
        return abs(wall_clock(from_key(one), task.zone) - wall_clock(from_key(other), task.zone))

    pairs = sorted((apart(was, now), was, now) for was in set(old) - set(new) for now in set(new) - set(old))
    found: dict[str, str] = {}
    for distance, was, now in pairs:
        if distance <= _SAME_DOSE_WITHIN and was not in found and now not in found.values():
            found[was] = now
    return found


def _is_left_behind(task: Task, old: str, new: str, now: datetime) -> bool:
    """Whether the edit has taken an occurrence that lay ahead into the past."""
    return instant(from_key(new), task.zone) <= now < last_instant(from_key(old), task.zone)


def _carry_over(row: TaskOccurrence, key: str, task: Task, now: datetime) -> None:
    is_ahead = last_instant(from_key(key), task.zone) > now
    passed_in_a_pause = row.status == STATUS_OF[Outcome.PAUSED] and row.due_at_utc
    is_unanswered = row.status in (TaskStatus.TODO, STATUS_OF[Outcome.MISSED]) or passed_in_a_pause
    if task.is_open and is_unanswered and not row.moved_to and (is_ahead or not row.due_at_utc):
        record_reschedule(row, now=now)
    _freeze_if_history(row, task.zone, now)
    row.key, row.updated_at_utc = key, now
    row.save()


def _freeze_if_history(row: TaskOccurrence, zone: tzinfo, now: datetime) -> None:
    """In memory. An event never comes due, so one that was attended is fixed in time when something would move it."""
    if row.key and row.status == TaskStatus.DONE and not row.due_at_utc:
        at = last_instant(from_key(row.moved_to or row.key), zone)
        row.due_at_utc = at if at <= now else None


def _drop_if_gone(row: TaskOccurrence, task: Task, before: Task, now: datetime) -> None:
    if not _is_planned(task, row.key) and (_is_planned(before, row.key) or _is_after_the_end(task, row.key)):
        at = last_instant(from_key(row.moved_to or row.key), task.zone)
        if at <= now and row.rings_until_utc and row.rings_until_utc > now:
            row.store(due_at_utc=at)  # It did take place, and its snoozed ring is still owed.
        else:
            row.delete()
    elif row.moved_to and _is_after_the_end(task, row.moved_to) and not _is_after_the_end(before, row.moved_to):
        row.store(updated_at_utc=now, **outcome_columns(Outcome.SKIPPED, now=now))


def _is_planned(task: Task, key: str) -> bool:
    with isolated(task):
        return is_planned(task, key)
    return False


def _is_after_the_end(task: Task, key: str) -> bool:
    with isolated(task):
        until = parse_rule(task.recurrence_rule).until if task.recurrence_rule else None
        ends = [last_instant(end, task.zone) for end in (until, task.recurrence_end_at_utc) if end and end.year < 9000]
        return any(instant(from_key(key), task.zone) > end for end in ends)
    return False


def _begin_series(task: Task, before: Task, now: datetime) -> None:
    """What a one-off was, and what was said about it, becomes that day's occurrence."""
    if not (before.anchor and (row := task.exceptions.filter(key="").first())):
        return
    own = to_key(before.anchor, task.zone)
    key = _successors([own], _keys_on(task, local_day(before.anchor, task.zone)), task).get(own, own)
    if not task.exceptions.filter(key=key).exists():
        _carry_over(row, key, task, now)


def _end_series(task: Task, now: datetime) -> None:
    """The one-off that is left keeps a ring that was snoozed or moved, or else what became of its own occurrence."""
    if task.exceptions.filter(key="").exists():
        return
    row = task.exceptions.filter(rings_until_utc__gt=now, status=TaskStatus.TODO).order_by("key").first()
    if not row and task.anchor:
        row = task.exceptions.filter(key=to_key(task.anchor, task.zone)).first()
        if row and _says_it_all(row, task, now):
            _hand_over_outcome(row, task, now)
            return
        if row and row.due_at_utc:
            return
    if row:
        record_reschedule(row, now=now)
        row.key, row.moved_to, row.moved_end = "", "", ""
        row.save()


def _says_it_all(row: TaskOccurrence, task: Task, now: datetime) -> bool:
    """Whether it is over or done, and the one-off has no later time, such as the day's second dose, to ring at."""
    over_at = max(now, last_instant(from_key(row.key), task.zone))
    is_settled = bool(row.due_at_utc) or row.status == TaskStatus.DONE
    has_more = any(one.at_utc > over_at for one in task.asked_reminders)
    return task.is_open and task.needs_outcome and is_settled and not has_more


def _hand_over_outcome(row: TaskOccurrence, task: Task, now: datetime) -> None:
    """A one-off is done or skipped by its own status. Left open, it would ask again for a dose that was taken."""
    if row.status in (TaskStatus.DONE, TaskStatus.CANCELLED):
        task.store(status=row.status, completed_at_utc=row.completed_at_utc, closed_by=row.decided_by)
        record_set_outcome(row, Outcome.OPEN, now=now)
    row.key, row.moved_to, row.moved_end, row.updated_at_utc = "", "", "", now
    row.save()
