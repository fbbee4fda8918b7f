"""Making or changing many tasks, all or none, under one receipt."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import issue_change
from agent_app.actions.tasks import set_status
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten, when_text
from schedule_app.channels.markup import escape
from tasks_app import services
from tasks_app.models import Task, TaskStatus
from tasks_app.selectors import task_get
from tasks_app.services import Change, TaskFields

_MOST_LINES = 50


def create(action: Action, titles: Sequence[str], fields: TaskFields, *, earlier: Change) -> list[Task]:
    with services.recording() as change:
        tasks = [services.task_create(now=action.now, **fields | TaskFields(title=title)) for title in titles]
    heading = _("📝 Added to %(list)s (%(count)d):") % {"list": tasks[0].task_list.name, "count": len(tasks)}
    issue_change(action, _text(heading, tasks, ()), [*earlier, *change])
    return tasks


def update(
    action: Action, edits: Sequence[tuple[Task, TaskFields]], *, status: str | None, earlier: Change
) -> list[Task]:
    with services.recording() as change:
        for task, fields in edits:
            # Read afresh, since closing a parent has closed its subtasks.
            stored = services.task_update(task=task_get(task.pk), now=action.now, **fields)
            if stored.is_series and status == TaskStatus.DONE and stored.status != status:
                raise InvalidInput(f"{stored.title!r} repeats, so finish it with mark_task_done. Nothing was changed.")
            set_status(stored, status, action.now)
    tasks = [task_get(task.pk) for task, _fields in edits]
    heading = _("✏️ Tasks changed (%(count)d):") % {"count": len(tasks)} if change else _("Nothing needed changing:")
    named = [name for name, value in edits[0][1].items() if value is not None]
    issue_change(action, _text(heading, tasks, named), [*earlier, *change])
    return tasks


def _text(heading: str, tasks: Sequence[Task], changed: Sequence[str]) -> str:
    lines = [f"• {' · '.join(filter(None, _details(task, changed)))}" for task in tasks[:_MOST_LINES]]
    if len(tasks) > _MOST_LINES:
        lines.append(_("… and %(count)d more") % {"count": len(tasks) - _MOST_LINES})
    return escape("\n".join([heading, *lines]))


def _details(task: Task, changed: Sequence[str]) -> list[str]:
    return [
        shorten(task.title, 40),
        when_text(task.anchor) if task.anchor else "",
        task.task_list.name if "task_list" in changed else "",
        task.get_priority_display() if "priority" in changed else "",
        "" if task.is_open else task.get_status_display(),
    ]
