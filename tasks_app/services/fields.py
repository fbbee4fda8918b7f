"""What can be said about a task, and the checks on everything but its times."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import one_line, shorten, storable
from amaya_site.times import When
from tasks_app.models import MAX_TITLE_CHARS, Priority, Task, TaskGroup, TaskList
from tasks_app.selectors import leads_to, levels_above, levels_below

MAX_CONTENT_CHARS = 100_000
MAX_NESTING = 20
MAX_ESTIMATE_MINUTES = 366 * 24 * 60

# Titles that say the user is away. They make a new all-day event busy, unless it is said not to be.
_AWAY = re.compile(
    r"^\W*(out of (the )?office|ooo|pto|(on )?vacation|(annual|sick|parental|on) leave|days? off|(on )?holidays?)"
    r"(\W*$|\s*\(| (in|at|with) )|^(休假|年假|休年假|请假|病假|度假|调休|不在办公室)($|\s*[（(])",
    re.IGNORECASE,
)
MAX_CONTACT_WAIT_MINUTES = 24 * 60


class TaskFields(TypedDict, total=False):
    """A field that is left out stays as it is, and None clears it. A naive datetime is in the task's zone."""

    title: str
    content: str
    priority: str
    estimated_duration_minutes: int | None
    reminder_prompt: str
    tell_contacts_after_minutes: int | None
    attachments: Sequence[str]  # Paths inside the user's attachments folder.
    task_list: TaskList | None
    task_group: TaskGroup | None
    parent_task: Task | None
    blocked_by_task: Task | None
    external_source: str
    external_key: str
    is_medicine: bool  # It is then High, unless a priority is given too.
    nag_every_minutes: int | None
    taper_steps: list[dict[str, Any]]  # As stored, like `pauses`. Both are for imports.
    pauses: list[list[str]]

    start: When | None
    end: When | None  # As a date, the last day of the event.
    due: When | None
    is_fixed_time_event: bool  # Unless given, whether there is a start.
    busy: bool  # An all-day event leaves no time for planned work.
    reminders: Sequence[When | timedelta]  # A timedelta is that long before; before midnight, for a date.
    notice: Sequence[timedelta]  # More `reminders`, which for a date count back from the user's default hour.
    has_default_reminder: bool
    recurrence_rule: str
    recurrence_end: When | None
    extra_dates: Sequence[When]
    course_days: int | None  # Sets `recurrence_end`.
    taper: str  # As in "40 mg x 3; 20 mg x 3". It sets `recurrence_end` too.
    pinned_zone: str  # Empty follows the user's zone.


def details_apply(task: Task, fields: TaskFields) -> None:
    if "title" in fields:
        task.title = checked_title(fields["title"])
    if "content" in fields:
        task.content = _checked_notes(fields["content"])
    if "reminder_prompt" in fields:
        task.reminder_prompt = _checked_notes(fields["reminder_prompt"])
    if "priority" in fields:
        task.priority = _checked_priority(fields["priority"])
    if "estimated_duration_minutes" in fields:
        task.estimated_duration_minutes = _checked_estimate(fields["estimated_duration_minutes"])
    if "attachments" in fields:
        paths = (path if path in task.attachments else _checked_attachment(path) for path in fields["attachments"])
        task.attachments = list(dict.fromkeys(paths))
    task.busy = fields.get("busy", task.busy or (task._state.adding and bool(_AWAY.search(task.title))))
    task.external_source = one_line(fields.get("external_source", task.external_source))
    task.external_key = storable(fields.get("external_key", task.external_key))


def contact_wait_apply(task: Task, fields: TaskFields, *, now: datetime) -> None:
    """Turning it on covers a reminder that is ringing now, but no miss whose wait has already run out."""
    if "tell_contacts_after_minutes" not in fields:
        return
    minutes = fields["tell_contacts_after_minutes"]
    if minutes is not None and not 0 <= minutes <= MAX_CONTACT_WAIT_MINUTES:
        raise InvalidInput(_("Contacts can be told after a minute at the soonest, and a day at the latest."))
    if minutes and not task.tell_contacts_after_minutes:
        task.tell_contacts_from_utc = now - timedelta(minutes=minutes)
    task.tell_contacts_after_minutes = minutes or None


def links_apply(task: Task, fields: TaskFields) -> None:
    """A subtask lives where its parent does, and a group brings its own list."""
    if "blocked_by_task" in fields:
        task.blocked_by_task = fields["blocked_by_task"]
    if "parent_task" in fields:
        task.parent_task = fields["parent_task"]
    links_check(task)
    if fields.get("parent_task") and levels_above(task) + levels_below(task) >= MAX_NESTING:
        raise InvalidInput(_("Subtasks can nest %(limit)d levels deep at most.") % {"limit": MAX_NESTING})
    task_list, group = fields.get("task_list"), fields.get("task_group")
    if group and task_list and group.task_list_id != task_list.pk:
        raise InvalidInput(_("The group “%(group)s” is in another list.") % {"group": group.name})
    if parent := task.parent_task:
        if (task_list or group) and "parent_task" not in fields:
            task.parent_task = None  # Moved out from under its parent.
        else:
            task_list, group = parent.task_list, parent.task_group
    if task_list := (group.task_list if group else task_list):
        if group or task.parent_task or task_list.pk != task.task_list_id:
            task.task_group = group
        task.task_list = task_list
    if "task_group" in fields:
        task.task_group = group


def links_check(task: Task) -> None:
    if leads_to(task.blocked_by_task, task, link="blocked_by_task"):
        raise InvalidInput(_("“%(title)s” would end up waiting for itself.") % {"title": task.title})
    if leads_to(task.parent_task, task, link="parent_task"):
        raise InvalidInput(_("“%(title)s” would end up as a subtask of itself.") % {"title": task.title})


def attachments_folder() -> Path:
    return current_user().folder / "attachments"


def checked_title(title: str) -> str:
    if not (title := one_line(title)):
        raise InvalidInput(_("A task needs a title."))
    if len(title) > MAX_TITLE_CHARS:
        raise InvalidInput(
            _("A title can have %(limit)d characters at most. Put the rest in the notes.") % {"limit": MAX_TITLE_CHARS}
        )
    return title


def _checked_notes(text: str) -> str:
    if len(text) > MAX_CONTENT_CHARS:
        raise InvalidInput(_("Notes can have %(limit)d characters at most.") % {"limit": MAX_CONTENT_CHARS})
    return storable(text).strip()


def _checked_priority(priority: str) -> str:
    if (priority := priority.strip().lower()) not in Priority.values:
        raise InvalidInput(_("The priority must be high, medium, low or none."))
    return priority


def _checked_estimate(minutes: int | None) -> int | None:
    if minutes is not None and not 0 <= minutes <= MAX_ESTIMATE_MINUTES:
        raise InvalidInput(_("An estimate must be between a minute and a year."))
    return minutes or None


def attachment_path(name: str) -> Path:
    """Raises `NotFound` for anything that is not a file inside the attachments folder."""
    folder = attachments_folder().resolve()
    try:
        path = (folder / storable(name).removeprefix("attachments/")).resolve()
        if path.is_relative_to(folder) and path.is_file():
            return path
    except OSError:
        pass  # A name that is too long for the file system names no file either.
    raise NotFound(_("There is no file “%(name)s” among your attachments.") % {"name": shorten(one_line(name), 100)})


def _checked_attachment(name: str) -> str:
    return attachment_path(name).relative_to(attachments_folder().resolve()).as_posix()
