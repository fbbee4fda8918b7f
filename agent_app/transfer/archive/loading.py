"""Reads an archive into the current user. It only adds: their own settings, rows and files all stand."""

import base64
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import CASCADE, DO_NOTHING
from django.utils.translation import gettext as _

from agent_app.memory.search.index import index_rebuild
from agent_app.models import Turn
from agent_app.toolkit.plain_json import jsonable
from agent_app.transfer.archive import layout
from agent_app.transfer.archive.rows import Loader, row_digest
from agent_app.transfer.readers.source import Source
from agent_app.transfer.report import Progress, Report
from amaya_site.accounts.batches import chunked, in_batches
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.services import settings_update
from amaya_site.errors import InvalidInput
from amaya_site.files import write_atomically
from amaya_site.jobs.registry import all_jobs
from amaya_site.jobs.wakeups import wake
from amaya_site.text import shorten
from schedule_app.models import RingCursor, ScheduleItem
from schedule_app.rings.cursors import reconcile_due
from tasks_app.models import Task, TaskOccurrence
from tasks_app.services import tasks_follow_zone
from tasks_app.services.undo import step_that_made
from tasks_app.signals import task_changed

_MARK = re.compile(rf'"format"\s*:\s*"{layout.FORMAT}"')
_TASKS_AT_A_TIME = 20


def is_archive(text: str) -> bool:
    return text.lstrip().startswith("{") and bool(_MARK.search(text))


def load_archive(source: Source, report: Report, progress: Progress | None) -> None:
    archive = _parse(source.text)
    _load_settings(archive["settings"], source, report)
    for name, content in archive["files"].items():
        _load_file(name, content, report)
    had = set(Task.objects.values_list("pk", flat=True))
    loader = Loader(report, source.now)
    _load_tables(archive["tables"], loader, progress)
    if not report.dry_run:
        _put_to_work(loader, had=had, is_first_format=archive["version"] == 1)
        _note_for_undo(loader)


def _parse(text: str) -> dict[str, Any]:
    try:
        archive = {"settings": {}, "files": {}} | json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(_("The JSON is damaged or cut short: %(cause)s.") % {"cause": error}) from None
    if isinstance(version := archive.get("version"), int) and version > layout.VERSION:
        raise InvalidInput(_("It was written by a newer version of Amaya. Upgrade this one first."))
    has_parts = all(isinstance(archive.get(part), dict) for part in ("settings", "tables", "files"))
    if not (
        isinstance(version, int) and has_parts and all(isinstance(rows, list) for rows in archive["tables"].values())
    ):
        raise InvalidInput(_("It is not laid out as Amaya's export is."))
    return archive


def _load_settings(settings: dict[str, Any], source: Source, report: Report) -> None:
    """Takes those that the user has left at their defaults. A new zone would move their schedule, if they have one."""
    user, changes = current_user(), {}
    has_schedule = Task.objects.exists() or ScheduleItem.objects.exists()
    for field in (field for field in layout.setting_fields() if field.name in settings):
        name, own = str(field.verbose_name), getattr(user, field.name)
        try:
            value = field.to_python(settings[field.name])
            value = value if field.blank and value in (None, "") else field.clean(value, user)
        except (ValidationError, TypeError, OverflowError):
            report.skip(name, _("“%(value)s” is not a valid %(name)s.") % {"value": settings[field.name], "name": name})
            continue
        if value == own or (value is None and not field.null):
            continue
        if own == field.get_default() and not (field.name == "timezone" and has_schedule):
            changes[field.name] = value
            report.note(name, _("It becomes “%(value)s”.") % {"value": "" if value is None else value})
        else:
            report.note(name, _("Your own setting stays."))
    try:
        if changes and not report.dry_run:
            before = settings_update(changes=changes, now=source.now)
            report.settings = jsonable({"before": before, "after": {name: getattr(user, name) for name in before}})
        report.updated += len(changes)
    except InvalidInput as error:
        report.skip(_("Settings"), error)


def _load_file(name: str, stored: Any, report: Report) -> None:
    try:
        if not layout.is_archived_file(name):
            raise InvalidInput(_("It names a file outside your folder."))
        content = stored["text"].encode() if "text" in stored else base64.b64decode(stored["base64"], validate=True)
        wanted = current_user().folder / name
        path = _place_for(content, wanted)
        if path.exists() and path.read_bytes() == content:
            report.unchanged += 1
            return
        if not report.dry_run:
            write_atomically(path, content)
            report.files[str(path.relative_to(current_user().folder))] = layout.file_digest(content)
    except InvalidInput as error:
        report.skip(shorten(name, 100), error)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        report.skip(shorten(name, 100), _("Its content cannot be read or written."))
    else:
        report.added += 1
        if path != wanted:
            report.note(name, _("Yours stays, and the imported one is beside it as %(name)s.") % {"name": path.name})


def _place_for(content: bytes, wanted: Path) -> Path:
    path, copies = wanted, 0
    with suppress(FileNotFoundError):
        while path.read_bytes() not in (b"", content):
            copies += 1
            path = wanted.with_stem(f"{wanted.stem}.imported-{copies}")
    return path


def _load_tables(tables: dict[str, list[Any]], loader: Loader, progress: Progress | None) -> None:
    models = {model._meta.label_lower: model for model in layout.archived_models()}
    for label in sorted(tables.keys() - models.keys()):
        loader.report.skip(shorten(label, 100), _("This version of Amaya does not import that table."))
    records = [(model, record) for label, model in models.items() for record in tables.get(label, ())]
    for model in {model for model, _record in records}:
        loader.prepare(model)
    in_batches(records, lambda one: loader.load(*one), dry_run=loader.report.dry_run, progress=progress)


def _put_to_work(loader: Loader, *, had: set[str], is_first_format: bool) -> None:
    """Rows went in without their services, so the schedule, the index and the jobs have yet to hear of them."""
    now = loader.now
    in_batches(loader.pending_links, loader.link)
    ids = sorted(pk for (model, _archived), pk in loader.here.items() if model is Task)
    # They start from now, so that nothing rings, or counts as missed, for the time that they spent in the file.
    cursors = (RingCursor(task_id=pk, reconciled_at_utc=now, needs_upgrade=is_first_format) for pk in set(ids) - had)
    RingCursor.objects.bulk_create(cursors, ignore_conflicts=True)
    tasks_follow_zone(now=now)
    chunks = list(chunked(ids, _TASKS_AT_A_TIME))
    in_batches(chunks, lambda chunk: task_changed.send(sender=Task, task_ids=chunk, now=now, deleting=False))
    reconcile_due(now)
    if loader.report.added:
        index_rebuild()
    for job in all_jobs().values():
        if not job.shared:
            wake(job.name)


def _note_for_undo(loader: Loader) -> None:
    """It reads the rows as they stand now, so that nothing which the import did to them counts as a later edit."""
    added, report = set(loader.added), loader.report
    concerned = {model for model, _pk in added} | {TaskOccurrence}  # Upgrading an old archive makes these.
    for model in filter(concerned.__contains__, layout.archived_models()):
        owners = [link for link in layout.links_of(model) if link.remote_field.on_delete in (CASCADE, DO_NOTHING)]
        for row in model._base_manager.order_by("pk").iterator():
            is_added = (model, row.pk) in added
            is_part = any((link.related_model, getattr(row, link.attname)) in added for link in owners)
            if model._meta.app_label == Task._meta.app_label:
                report.change += [step_that_made(row)] if is_added or (is_part and model is not Task) else []
            elif is_added and not is_part:  # A part goes, or stays, with its owner.
                # Nobody edits a turn, and a task's reminder follows the task.
                is_amayas = model is Turn or (isinstance(row, ScheduleItem) and (Task, row.task_id) in added)
                report.rows.append((model._meta.label, row.pk, "" if is_amayas else row_digest(row)))
