"""Writes entries as tasks. Repeating it changes nothing, and one bad entry costs only itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from agent_app.transfer.changed_occurrences import keys_meant, records_by_key
from agent_app.transfer.changes import changed_fields, changed_parts, part_digests
from agent_app.transfer.entries import OCCURRENCE_MARK, Deviation, Entry
from agent_app.transfer.merging import occurrence_merge, occurrences_merged, status_merge
from agent_app.transfer.models import ImportMark
from agent_app.transfer.occurrence_records import Record
from agent_app.transfer.readers.dates import read_date
from agent_app.transfer.report import Progress, Report
from agent_app.transfer.sync.calendars import SOURCE as SYNCED
from amaya_site.accounts.batches import in_batches
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError
from amaya_site.events.models import Event
from amaya_site.text import one_line, shorten
from schedule_app.models import ScheduleItem
from tasks_app import services
from tasks_app.models import MAX_NAME_CHARS, MAX_TITLE_CHARS, Task, TaskStatus
from tasks_app.selectors import task_by_external_key
from tasks_app.services.fields import MAX_CONTENT_CHARS

CALENDAR_FILE = "ical"
# A series with years of exceptions would keep the lock for seconds, so they are written in batches of their own.
MOST_STEPS_AT_ONCE = 12

Step = Callable[[], object]
Records = dict[str, Record]  # By occurrence key.


@dataclass(frozen=True)
class Store:
    source: str
    report: Report
    now: datetime
    # A mirror is read again unasked, so what the user has deleted must not come back with it.
    is_mirror: bool = False
    _put_off: list[tuple[Entry, Step]] = field(default_factory=list)
    records_change: bool = False
    _written: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)

    def save(self, entries: list[Entry], progress: Progress | None = None) -> None:
        changed = [entry for entry in _parents_first(entries) if not self._is_unchanged(entry)]
        self.report.unchanged += len({entry.key for entry in entries}) - len(changed)
        if self.records_change:
            keys = [entry.key for entry in changed]
            marks = {mark["key"]: mark for mark in ImportMark.objects.filter(source=self.source).values()}
            before = [marks[key] for key in keys if key in marks]
            self.report.marks = {"source": self.source, "keys": keys, "before": before}
        saves = [(entry, partial(self._save, entry)) for entry in changed]
        in_batches(saves, self._try, dry_run=self.report.dry_run, progress=progress)
        if not self.report.dry_run:
            in_batches(self._put_off, self._try)
            in_batches(self._older_marks(entries), self._try)
        self.report.change += [row for row in self._written.values() if row["before"] != row["after"]]

    def _older_marks(self, entries: list[Entry]) -> list[tuple[Entry, Step]]:
        """An earlier release kept only fingerprints. While one still matches, the entry supplies the details."""
        older = ImportMark.objects.filter(source=self.source, part_digests__isnull=True)
        fingerprints = dict(older.values_list("key", "fingerprint"))
        matching = (entry for entry in entries if fingerprints.get(entry.key) == entry.fingerprint)
        return [(entry, partial(self._complete_mark, entry)) for entry in matching]

    def _complete_mark(self, entry: Entry) -> None:
        task = self._task(entry.key) or self._series_of(entry)
        self._mark(entry, records_by_key(entry, task, now=self.now, report=Report("")) if task else {})

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        return dict(ImportMark.objects.filter(source=self.source).values_list("key", "fingerprint"))

    @cached_property
    def _keys(self) -> set[str]:
        """Those that may have a task, which saves asking for each entry."""
        return set(Task.objects.filter(external_source=self.source).values_list("external_key", flat=True))

    @cached_property
    def _followed_keys(self) -> set[str]:
        followed = Q(external_source__startswith=f"{self.source}:")
        if self.source.startswith(CALENDAR_FILE):
            followed |= Q(external_source=SYNCED)
        return set(Task.objects.filter(followed).values_list("external_key", flat=True))

    @cached_property
    def _lone_keys(self) -> list[str]:
        return [] if self.is_mirror else [key for key in self._keys if OCCURRENCE_MARK in key]

    def _is_unchanged(self, entry: Entry) -> bool:
        """Asked before any batch, so that reading a calendar again takes no lock."""
        if self._fingerprints.get(entry.key) != entry.fingerprint:
            return False
        return self.is_mirror or entry.key in self._keys or entry.series_key in self._keys

    def _try(self, attempt: tuple[Entry, Step]) -> None:
        entry, step = attempt
        try:
            with services.recording() if self.records_change else user_atomic() as change:
                step()
        except AmayaError as error:
            self.report.skip(entry.where, error)
            return
        for row in change or ():  # A row that several steps wrote goes back to what it was before the first.
            self._written.setdefault((row["model"], row["id"]), row)["after"] = row["after"]

    def _note_cuts(self, entry: Entry) -> None:
        names = {"title": MAX_TITLE_CHARS, "notes": MAX_CONTENT_CHARS, "name": MAX_NAME_CHARS}
        if _is_cut(entry.fields["title"], MAX_TITLE_CHARS):
            self.report.note(
                entry.where, _("Its title was cut at %(title)d characters. The notes have it all.") % names
            )
        if _is_cut(entry.fields["content"], MAX_CONTENT_CHARS):
            self.report.note(entry.where, _("Its notes were cut at %(notes)d characters.") % names)
        if any(len(one_line(name)) > MAX_NAME_CHARS for name in (entry.list_name, entry.group_name)):
            self.report.note(entry.where, _("The name of its list or group was cut at %(name)d characters.") % names)

    def _save(self, entry: Entry) -> None:
        task = self._task(entry.key)
        series = None if task else self._series_of(entry)
        if not task and self._is_here_otherwise(entry):
            self.report.unchanged += 1
            return
        if not task and self.is_mirror:
            task = task_by_external_key(source=CALENDAR_FILE, key=entry.key)  # Imported once, and followed from now.
        source = task.external_source if task else self.source
        mark = ImportMark.objects.filter(source=source, key=entry.key).first() if task or series else None
        changed = changed_parts(entry, before=(mark and mark.part_digests) or {})
        if series:
            steps = list(self._remaining_steps(entry, series, _marked_records(mark), sets_status=False))
        else:
            before = _imported_records(task, mark) if task else {}
            old_keys = dict(task.exceptions.values_list("pk", "key")) if task and before else {}
            written = self._write(entry, task, changed)
            for name in changed & entry.tracking.keys():
                entry.tracking[name].store(written, self.now)
            before = _rekeyed(before, old_keys, written)
            steps = list(self._remaining_steps(entry, written, before, sets_status="status" in changed))
        if len(steps) > MOST_STEPS_AT_ONCE:
            self._put_off.extend((entry, step) for step in steps)
        else:
            for step in steps:
                step()
        self._note_cuts(entry)
        if task or series:
            self.report.updated += 1
        else:
            self.report.added += 1

    def _remaining_steps(self, entry: Entry, task: Task, before: Records, *, sets_status: bool) -> Iterator[Step]:
        """`before` is what the source last said. The mark comes last, so an interrupted entry is taken up again."""
        wanted = records_by_key(entry, task, now=self.now, report=self.report)
        for lone, planned in self._lone_occurrences(entry, task):
            # Its own task stands for it, unless the series has its own word on that occurrence.
            if (key := keys_meant(task, planned)[0]) in wanted:
                yield partial(task_withdraw, task=lone, now=self.now)
            wanted.setdefault(key, Record(key=key, status=TaskStatus.CANCELLED))
        for key in sorted(wanted.keys() | before.keys()):
            old, new = (records.get(key, Record(key=key)) for records in (before, wanted))
            if old != new:
                yield partial(occurrence_merge, task=task, old=old, new=new, now=self.now)
        if wanted != before:
            yield partial(occurrences_merged, task=task, now=self.now)
        if sets_status:
            yield partial(status_merge, task=task, entry=entry, now=self.now)
        yield partial(self._mark, entry, wanted)

    def _mark(self, entry: Entry, records: Records) -> None:
        said = {
            "fingerprint": entry.fingerprint,
            "alias": entry.alias,
            "part_digests": part_digests(entry),
            "occurrences": [record.text() for record in records.values()],
        }
        mark = ImportMark(source=self.source, key=entry.key, **said)
        ImportMark.objects.bulk_create(
            [mark], update_conflicts=True, unique_fields=["source", "key"], update_fields=list(said)
        )

    def _task(self, key: str) -> Task | None:
        return task_by_external_key(source=self.source, key=key) if key in self._keys else None

    def _lone_occurrences(self, entry: Entry, series: Task) -> Iterator[tuple[Task, Deviation]]:
        """Those that were imported before their series, each with the gap that it needs there."""
        for key in self._lone_keys if series.is_series else ():
            series_key, _mark, planned = key.rpartition(OCCURRENCE_MARK)
            if series_key == entry.key and (when := read_date(planned)) and (lone := self._task(key)):
                yield lone, Deviation(when, TaskStatus.CANCELLED)

    def _series_of(self, entry: Entry) -> Task | None:
        """A mirror is complete in itself, so a series that it lacks is gone."""
        series = None if self.is_mirror else self._task(entry.series_key)
        return series if series and series.is_series else None

    def _is_here_otherwise(self, entry: Entry) -> bool:
        """As Amaya's own row, from a copy of the file under another name, or through a subscription or a sync."""
        if entry.own_id and any(model.objects.filter(pk=entry.own_id).exists() for model in (Task, ScheduleItem)):
            return True
        if entry.alias:
            keys = ImportMark.objects.filter(alias=entry.alias).values("key")
            return Task.objects.filter(external_key__in=keys, external_source=self.source).exists()
        return entry.key in self._followed_keys

    def _write(self, entry: Entry, task: Task | None, changed: set[str]) -> Task:
        fields = changed_fields(entry, task, changed) if task else entry.fields.copy()
        fields["external_source"], fields["external_key"] = self.source, entry.key
        if "place" in changed:
            fields.update(self._place_of(entry))
        self._keys.add(entry.key)
        if task:
            return services.task_update(task=task, now=self.now, **fields)
        task = services.task_create(now=self.now, **fields)
        if entry.created_at and not task.is_series:  # An old series would seem to be owed its missed occurrences.
            task.store(created_at_utc=min(entry.created_at, self.now))
        return task

    def _place_of(self, entry: Entry) -> services.TaskFields:
        fields: services.TaskFields = {"parent_task": self._task(entry.parent_key)}
        if entry.list_name and not fields["parent_task"]:
            fields["task_list"] = task_list = services.list_ensure(name=_name(entry.list_name), now=self.now)
            if entry.group_name:
                fields["task_group"] = services.group_ensure(
                    task_list=task_list, name=_name(entry.group_name), now=self.now
                )
        return fields


def task_withdraw(*, task: Task, now: datetime) -> None:
    """For one that its source no longer has. Subtasks that the user added are their work, so then it is cancelled."""
    if not task.subtasks.exclude(external_source=task.external_source).exists():
        services.tasks_delete(tasks=Task.objects.filter(pk=task.pk), now=now)
    elif Task.objects.get(pk=task.pk).is_open:
        services.task_cancel(task=task, now=now)


def _marked_records(mark: ImportMark | None) -> Records:
    return {record.key: record for record in map(Record.model_validate_json, (mark and mark.occurrences) or ())}


def _imported_records(task: Task, mark: ImportMark | None) -> Records:
    """What the source last said. If no mark has it, that is the rows which were written at the moment of an import."""
    if mark and mark.occurrences is not None:
        return _marked_records(mark)
    imports = Event.objects.filter(event_type__in=("imported", "calendar_refreshed")).values("at_utc")
    rows = task.exceptions.filter(Q(status=TaskStatus.CANCELLED) | Q(moved_to__gt=""), updated_at_utc__in=imports)
    return {row.key: Record.of(row) for row in rows.filter(status__in=TaskStatus.values)}


def _rekeyed(records: Records, old_keys: dict[str, str], task: Task) -> Records:
    """When a series changes its hour its rows get new keys, and what the source said of them must follow."""
    if not records:
        return records
    new_keys = {old_keys[pk]: key for pk, key in task.exceptions.values_list("pk", "key") if pk in old_keys}
    moved = (record.model_copy(update={"key": new_keys.get(key, key)}) for key, record in records.items())
    return {record.key: record for record in moved}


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


def _is_cut(text: str, limit: int) -> bool:
    return len(text) == limit and text.endswith("…")


def _name(text: str) -> str:
    return shorten(one_line(text), MAX_NAME_CHARS)
