"""Takes back an import a few rows at a time, so that the user's reminders get the lock in between.

Whatever has been changed since the import stays, and is named. Running it again does no harm.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any

from django.apps import apps
from django.db.models import Model
from django.utils.translation import gettext as _

from agent_app.toolkit.plain_json import jsonable
from agent_app.transfer.archive.layout import file_digest
from agent_app.transfer.archive.rows import row_digest
from agent_app.transfer.models import ImportMark
from amaya_site.accounts.batches import chunked, in_brief_batches
from amaya_site.accounts.scope import current_user, on_user_commit
from amaya_site.accounts.services import settings_update
from amaya_site.console.display import row_name
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.models import Bookmark
from amaya_site.text import shorten
from schedule_app.models import ScheduleItem
from tasks_app.models import Task
from tasks_app.services import change_undo
from tasks_app.services.fields import attachments_folder
from tasks_app.services.undo import Change, is_undone

_TASKS_AT_A_TIME = 10
_ROWS_AT_A_TIME = 100
_MOST_NAMED = 5


def import_undo(data: dict[str, Any], now: datetime) -> str:
    """`data` is a report's `undo_data`. Returns a line on what stays, if anything does."""
    kept = _undo_tasks(data["change"], data["marks"], now)
    _undo_lists(data["change"], now)
    kept += _delete_rows(data["rows"])
    kept += _delete_files(data["files"])
    kept += _restore_settings(data["settings"], now)
    if not kept:
        return ""
    names = ", ".join([shorten(name, 40) for name in kept[:_MOST_NAMED]] + ["…"] * (len(kept) > _MOST_NAMED))
    return _("Kept, because they have changed since the import (%(count)d): %(names)s") % {
        "count": len(kept),
        "names": names,
    }


def _undo_tasks(change: Change, marks: dict[str, Any], now: datetime) -> list[str]:
    """Each goes together with its reminders and occurrences. Returns the titles of those that stay."""
    keys = dict(Task.objects.values_list("pk", "external_key"))
    withdrawn = {step["id"] for step in change if step["model"] == "Task" and step["after"] is None}
    steps: dict[str, Change] = defaultdict(list)
    for step in change:
        task_id = (step["before"] or step["after"]).get("task_id")
        if task_id in keys or task_id in withdrawn:  # Any other has been deleted since.
            steps[task_id].append(step)
    earlier_marks = {mark["key"]: mark for mark in marks.get("before", ())}
    unrestored = set(marks.get("keys", ()))

    def restore_marks(marked: Sequence[str]) -> None:
        ImportMark.objects.filter(source=marks["source"], key__in=marked).delete()
        ImportMark.objects.bulk_create(ImportMark(**earlier_marks[key]) for key in marked if key in earlier_marks)
        unrestored.difference_update(marked)

    def undo(task_ids: Sequence[str]) -> None:
        part = [step for task_id in task_ids for step in steps[task_id]]
        try:
            change_undo(change=part, now=now)
        except Conflict:
            if not is_undone(part):  # As it would be if a worker died halfway.
                return
        if marked := [keys[task_id] for task_id in task_ids if keys.get(task_id) in unrestored]:
            restore_marks(marked)
        for task_id in task_ids:
            del steps[task_id]

    in_brief_batches(chunked(reversed(steps), _TASKS_AT_A_TIME), undo)
    # One edited task holds back its whole chunk, and a parent has to wait for its subtasks.
    waiting = 0
    while waiting != len(steps):
        waiting = len(steps)
        in_brief_batches([[task_id] for task_id in reversed(steps)], undo)
    left_over = sorted(unrestored - {keys.get(task_id) for task_id in steps})
    in_brief_batches(chunked(left_over, _ROWS_AT_A_TIME), restore_marks)
    return [title for task_id, title in Task.objects.values_list("pk", "title") if task_id in steps]


def _undo_lists(change: Change, now: datetime) -> None:
    """One that still holds a task stays."""

    def undo(step: dict[str, Any]) -> None:
        with suppress(Conflict):
            change_undo(change=[step], now=now)

    in_brief_batches([step for model in ("TaskGroup", "TaskList") for step in change if step["model"] == model], undo)


def _delete_rows(rows: list[list[Any]]) -> list[str]:
    kept: list[str] = []

    def delete(chunk: tuple[type[Model], dict[Any, str]]) -> None:
        model, digests = chunk
        doomed = []
        for row in model._base_manager.filter(pk__in=digests):
            if digests[row.pk] and digests[row.pk] != row_digest(row):
                kept.extend([] if isinstance(row, Bookmark | ImportMark) else [row_name(row)])
            elif not _serves_a_task(row, is_compared=bool(digests[row.pk])):
                doomed.append(row.pk)
        model._base_manager.filter(pk__in=doomed).delete()

    in_brief_batches(_by_model(rows), delete)
    return kept


def _by_model(rows: list[list[Any]]) -> Iterator[tuple[type[Model], dict[Any, str]]]:
    for label, alike in groupby(rows, key=lambda row: row[0]):
        for chunk in chunked(alike, _ROWS_AT_A_TIME):
            yield apps.get_model(label), {pk: digest for _label, pk, digest in chunk}


def _serves_a_task(row: Model, *, is_compared: bool) -> bool:
    """A task that stays keeps its reminders, and the mark that shields its edits from the next import."""
    if isinstance(row, ImportMark):
        return Task.objects.filter(external_source=row.source, external_key=row.key).exists()
    return isinstance(row, ScheduleItem) and bool(row.task_id) and not is_compared


def _delete_files(files: dict[str, str]) -> list[str]:
    """A task that stays keeps its attachments."""
    attachments = Task.objects.values_list("attachments", flat=True) if files else ()
    attached = {attachments_folder() / name for names in attachments for name in names}
    kept = []
    for name, digest in files.items():
        path = current_user().folder / name
        if path.is_file() and file_digest(path.read_bytes()) != digest:
            kept.append(name)
        elif path not in attached:
            on_user_commit(partial(path.unlink, missing_ok=True))
    return kept


def _restore_settings(settings: dict[str, Any], now: datetime) -> list[str]:
    if not settings:
        return []
    user = current_user()
    user.refresh_from_db()
    untouched = [name for name, value in settings["after"].items() if jsonable(getattr(user, name)) == value]
    try:
        settings_update(changes={name: settings["before"][name] for name in untouched}, now=now)
    except InvalidInput:  # They no longer fit the others, as when the day would end before it starts.
        untouched = []
    kept = (field for field in user._meta.concrete_fields if field.name in settings["after"].keys() - untouched)
    return [str(field.verbose_name) for field in kept]
