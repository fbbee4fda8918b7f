"""A repeating to-do, as apps have it: one entry, dated at the turn that is owed. Ticking it finishes one occurrence.

An app moves the entry on to a later turn, or marks it completed, or does that and starts a new entry for the rest.
"""

import re
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.utils.translation import gettext as _

from agent_app.transfer.changed_occurrences import doses_of_turn
from agent_app.transfer.entries import Entry
from agent_app.transfer.sync.conflicts import key_text
from agent_app.transfer.sync.session import Round
from amaya_site.errors import AmayaError, Conflict
from amaya_site.times import DAY, When, from_key, instant, to_key, wall_clock
from tasks_app import services
from tasks_app.models import Task, TaskKind, TaskStatus
from tasks_app.occurrences import upcoming_occurrences
from tasks_app.outcomes import current_occurrence, owed_occurrence
from tasks_app.series import is_planned, planned_keys

_COUNT = re.compile(r";?COUNT=\d+")
_TAKEN_EARLY = timedelta(hours=1)


def is_repeating_to_do(task: Task) -> bool:
    return task.is_series and task.is_open and task.kind != TaskKind.EVENT


def owed_key(task: Task, now: datetime) -> str:
    """The occurrence that its entry stands for. Empty for any other kind of task."""
    if not is_repeating_to_do(task):
        return ""
    owed = owed_occurrence(task, now=now)
    if not owed or owed.is_answered:
        owed = next(upcoming_occurrences(task, since=now), None)
    return owed.key if owed else ""


def turn_of(task: Task, key: str) -> When | None:
    """A dose belongs to the turn at which its day's doses begin."""
    if not key:
        return None
    if doses_of_turn(task, key) == [key]:
        return from_key(key)
    planned = wall_clock(from_key(key), task.zone)
    nearby = planned_keys(task, since=planned - DAY, until=planned + DAY)
    return next((from_key(turn) for turn in nearby if key in doses_of_turn(task, turn)), None)


def key_shown(task: Task, entry: Entry, *, owed: str) -> str:
    """The occurrence that the entry stood for. Its date says which turn, and `owed` which of that turn's doses."""
    when = _date(entry)
    turn = to_key(when, task.zone) if when and task.is_series else ""
    if not (turn and owed):  # With nothing owed, as in a pause with no end, its date is only the series' start.
        return ""
    if owed in doses_of_turn(task, turn):
        return owed
    return turn if is_planned(task, turn) else ""


def is_stale(task: Task, old: Entry, new: Entry) -> bool:
    """Whether it is back at an earlier turn, as when an app that was offline writes the copy that it had."""
    before, after = _date(old), _date(new)
    if not (before and after) or _rule(old) != _rule(new):
        return False
    return to_key(after, task.zone) < to_key(before, task.zone) and is_planned(task, to_key(after, task.zone))


def is_ended(old: Entry, new: Entry) -> bool:
    """Whether it was completed and lost its rule at once, as when the rest of the series goes to a new entry."""
    return bool(old.fields["recurrence_rule"]) and not new.fields["recurrence_rule"] and _is_completed(old, new)


def is_successor(old: Entry, new: Entry) -> bool:
    return new.status == TaskStatus.TODO and _rule(old) == _rule(new) and old.fields["title"] == new.fields["title"]


def is_marked(task: Task, old: Entry, new: Entry) -> bool:
    """An app that knows nothing of repeats marks the whole series, and means one occurrence."""
    repeats = bool(new.fields["recurrence_rule"] or new.fields["extra_dates"])
    return is_repeating_to_do(task) and repeats and _is_completed(old, new)


def key_moved_past(task: Task, old: Entry, new: Entry, *, owed: str, now: datetime) -> str:
    """The occurrence that was ticked, if the entry has moved to its next turn or to the first that lies ahead."""
    before, after = _date(old), _date(new)
    if not (is_repeating_to_do(task) and before and after) or _rule(old) != _rule(new):
        return ""
    target = to_key(after, task.zone)
    if target not in takewhile(lambda key: key <= target, planned_keys(task, since=after)):
        return ""
    passed = list(islice(planned_keys(task, since=before, until=after), 10_000))
    if not passed or (len(passed) > 1 and instant(from_key(passed[-1]), task.zone) > now):
        return ""
    return owed if any(owed in doses_of_turn(task, turn) for turn in passed) else passed[-1]


def finish_one(sync: Round, task: Task, *, key: str, done_at: datetime | None) -> None:
    """With no key, the one that "done" would mean. It gets a receipt, since a day's postponement looks the same."""
    if task.exceptions.filter(key=key, status=TaskStatus.DONE).exists():
        return
    done_at = min(done_at or sync.now, sync.now)
    try:
        with services.recording() as change:
            key = _dose_meant(task, key, done_at) if key else current_occurrence(task, now=done_at).key
            if task.exceptions.filter(key=key, status=TaskStatus.DONE).exists():
                raise Conflict(_("“%(title)s” is already done.") % {"title": f"{task.title} · {key_text(task, key)}"})
            services.occurrence_complete(task=task, key=key, now=sync.now, done_at=done_at)
    except AmayaError as refusal:
        text = _("“%(title)s” was ticked on the server, and that changed nothing here.") % {"title": task.title}
        sync.tell(text, str(refusal))
    else:
        sync.receipt(f"✅ {task.title} · {key_text(task, key)}", changes=[change])


def _dose_meant(task: Task, key: str, done_at: datetime) -> str:
    """A turn's doses share an entry, so a tick that arrives late or is made twice must not silence a later dose."""
    turn = turn_of(task, key)
    doses = doses_of_turn(task, to_key(turn, task.zone)) if turn else []
    due = [dose for dose in doses if instant(from_key(dose), task.zone) <= done_at + _TAKEN_EARLY]
    return min(key, max(due, default=key))


def _is_completed(old: Entry, new: Entry) -> bool:
    return (old.status, new.status) == (TaskStatus.TODO, TaskStatus.DONE)


def _rule(entry: Entry) -> set[str]:
    return set(_COUNT.sub("", entry.fields["recurrence_rule"]).split(";")) - {""}


def _date(entry: Entry) -> When | None:
    return entry.fields["due"] or entry.fields["start"]
