"""Writes entries as tasks. Repeating it changes nothing, and one bad entry costs only itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import partial

from django.db.models import Q

from agent_app.transfer.batches import in_batches
from agent_app.transfer.entries import Deviation, Entry
from agent_app.transfer.models import ImportMark
from agent_app.transfer.report import Progress, Report
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError
from amaya_site.text import one_line, shorten
from schedule_app.models import ScheduleItem
from tasks_app import services
from tasks_app.models import MAX_NAME_CHARS, Task, TaskStatus
from tasks_app.occurrences import occurrence_get, planned_keys
from tasks_app.selectors import task_by_external_key
from tasks_app.times import DAY, When, local_day, to_key

CALENDAR_FILE = "ical"
# A series with years of exceptions would keep the lock for seconds, so they are written in batches of their own.
MOST_STEPS_AT_ONCE = 12

Step = Callable[[], object]


@dataclass(frozen=True)
class Store:
    source: str
    report: Report
    now: datetime
    # A mirror is read again unasked, so what the user has deleted must not come back with it.
    is_mirror: bool = False
    _put_off: list[tuple[Entry, Step]] = field(default_factory=list)

    def save(self, entries: list[Entry], progress: Progress | None = None) -> None:
        saves = [(entry, partial(self._save, entry)) for entry in _parents_first(entries)]
        in_batches(saves, self._try, dry_run=self.report.dry_run, progress=progress)
        if not self.report.dry_run:
            in_batches(self._put_off, self._try)

    def _try(self, attempt: tuple[Entry, Step]) -> None:
        entry, step = attempt
        try:
            with user_atomic():
                step()
        except AmayaError as error:
            self.report.skip(entry.where, error)

    def _save(self, entry: Entry) -> None:
        task = self._task(entry.key)
        series = None if task else self._series_of(entry)
        is_known = ImportMark.objects.filter(source=self.source, key=entry.key, fingerprint=entry.fingerprint).exists()
        if (is_known and (task or series or self.is_mirror)) or (not task and self._is_here_otherwise(entry)):
            self.report.unchanged += 1
            return
        if not task and self.is_mirror:
            task = task_by_external_key(source=CALENDAR_FILE, key=entry.key)  # Imported once, and followed from now.
        steps = list(self._remaining_steps(entry, series or self._write(entry, task), only_amends=bool(series)))
        if len(steps) > MOST_STEPS_AT_ONCE:
            self._put_off.extend((entry, step) for step in steps)
        else:
            for step in steps:
                step()
        if task or series:
            self.report.updated += 1
        else:
            self.report.added += 1

    def _remaining_steps(self, entry: Entry, task: Task, *, only_amends: bool) -> Iterator[Step]:
        """An occurrence that is done stays done. The mark comes last, so an interrupted entry is taken up again."""
        wanted = {key: one for one in entry.deviations if task.is_series for key in _keys(task, one)}
        stored = dict(task.exceptions.values_list("key", "status"))
        done = {key for key, status in stored.items() if status == TaskStatus.DONE}
        for key in sorted(wanted.keys() - done):
            yield partial(self._apply_deviation, task, key, wanted[key])
        if not only_amends:
            for key in stored.keys() - wanted.keys() - done:
                yield partial(services.occurrence_restore, task=task, key=key, now=self.now)
            yield partial(self._apply_status, entry, task)
        mark = {"fingerprint": entry.fingerprint, "alias": entry.alias}
        yield partial(ImportMark.objects.update_or_create, source=self.source, key=entry.key, defaults=mark)

    def _task(self, key: str) -> Task | None:
        return task_by_external_key(source=self.source, key=key) if key else None

    def _series_of(self, entry: Entry) -> Task | None:
        """A mirror is complete in itself, so a series that it lacks is gone."""
        series = None if self.is_mirror else self._task(entry.series_key)
        return series if series and series.is_series else None

    def _is_here_otherwise(self, entry: Entry) -> bool:
        """As Amaya's own row, from a copy of the file under another name, or through a subscription."""
        if entry.own_id and any(model.objects.filter(pk=entry.own_id).exists() for model in (Task, ScheduleItem)):
            return True
        twins = Q(external_key=entry.key, external_source__startswith=f"{self.source}:")
        if entry.alias:
            keys = ImportMark.objects.filter(alias=entry.alias).values("key")
            twins = Q(external_key__in=keys, external_source=self.source)
        return Task.objects.filter(twins).exists()

    def _write(self, entry: Entry, task: Task | None) -> Task:
        fields = entry.fields.copy()
        fields["external_source"], fields["external_key"] = self.source, entry.key
        fields["parent_task"] = self._task(entry.parent_key)
        if entry.list_name and not fields["parent_task"]:
            fields["task_list"] = task_list = services.list_ensure(name=_name(entry.list_name), now=self.now)
            if entry.group_name:
                fields["task_group"] = services.group_ensure(
                    task_list=task_list, name=_name(entry.group_name), now=self.now
                )
        if task:
            return services.task_update(task=task, now=self.now, **fields)
        task = services.task_create(now=self.now, **fields)
        if entry.created_at and not task.is_series:  # An old series would seem to be owed its missed occurrences.
            task.store(created_at_utc=min(entry.created_at, self.now))
        return task

    def _apply_status(self, entry: Entry, task: Task) -> None:
        """What the user has finished here stays finished."""
        if entry.status == TaskStatus.DONE and task.status != TaskStatus.DONE:
            services.task_complete(task=task, now=self.now, completed_at=entry.completed_at)
        elif entry.status == TaskStatus.CANCELLED and task.is_open:
            services.task_cancel(task=task, now=self.now)
        elif entry.status == TaskStatus.TODO and task.status == TaskStatus.CANCELLED:
            services.task_reopen(task=task, now=self.now)

    def _apply_deviation(self, task: Task, key: str, one: Deviation) -> None:
        if one.to:
            services.occurrence_move(task=task, key=key, now=self.now, to=one.to, end=one.end, title=one.title)
        if one.status == TaskStatus.TODO or not occurrence_get(task, key):
            return
        close = services.occurrence_complete if one.status == TaskStatus.DONE else services.occurrence_skip
        close(task=task, key=key, now=self.now)
        task.refresh_from_db(fields=["status"])


def _keys(task: Task, deviation: Deviation) -> list[str]:
    """The occurrences that it means. Some programs give only the day, or its midnight, for one that has a time."""
    planned, zone = deviation.planned, task.zone
    key, day = to_key(planned, zone), local_day(planned, zone)
    if not _is_whole_day(planned):
        return [key]
    that_day = list(planned_keys(task, since=day, until=day + DAY))
    if key in that_day or not that_day:
        return [key]
    return that_day[:1] if deviation.to else that_day


def _is_whole_day(when: When) -> bool:
    return not isinstance(when, datetime) or (when.time() == time.min and when.tzinfo != UTC)


def _parents_first(entries: list[Entry]) -> list[Entry]:
    by_key = {entry.key: entry for entry in entries}
    ordered: dict[str, Entry] = {}
    for entry in entries:
        lineage: dict[str, Entry] = {}
        ancestor: Entry | None = entry
        while ancestor and ancestor.key not in ordered and ancestor.key not in lineage:
            lineage[ancestor.key] = ancestor
            ancestor = by_key.get(ancestor.parent_key)
        ordered |= dict(reversed(lineage.items()))
    return list(ordered.values())


def _name(text: str) -> str:
    return shorten(one_line(text), MAX_NAME_CHARS)
