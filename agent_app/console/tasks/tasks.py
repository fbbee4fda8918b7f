"""The admin's list and page for tasks, and their buttons."""

from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from django.contrib import admin
from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from agent_app.actions import occurrences
from agent_app.actions import tasks as task_actions
from agent_app.console.schedule.display import state_badge
from agent_app.console.schedule.history import SpanForm, history_context
from agent_app.console.tasks.display import priority_badge, status_badge
from agent_app.console.tasks.filters import GroupFilter, ListFilter, WhenFilter
from agent_app.console.tasks.forms import ReminderInline, SubtaskInline, TaskForm, task_store
from agent_app.toolkit.action import Action
from amaya_site.accounts.batches import chunked
from amaya_site.console.display import moment, row_name, with_names, with_note
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.site import site
from amaya_site.errors import AmayaError
from amaya_site.text import clock_text, one_line, when_text
from schedule_app.history import history_of_days
from schedule_app.rings.derive import Ring
from schedule_app.rings.selectors import faulty_tasks, ring_records, rings_to_come
from tasks_app.habits import habit_of
from tasks_app.models import BY_PRIORITY, Priority, Task, TaskStatus
from tasks_app.occurrences import Occurrence, upcoming_occurrences
from tasks_app.outcomes import current_occurrence, overdue_occurrences, overdue_records
from tasks_app.recurrence import describe_rule
from tasks_app.selectors import matching, task_get, with_subtasks
from tasks_app.series import can_expand, isolated

OCCURRENCES_SHOWN = 5
DELETED_AT_ONCE = 50
_SOONEST = Coalesce("start_at_utc", "due_at_utc", "reminder_time_utc")


def _can_answer(task: Task) -> bool:
    return task.is_open and can_expand(task)


def _current_time(task: Task) -> str:
    with suppress(AmayaError):
        if task.is_series and not task.is_as_needed and not habit_of(task):
            return when_text(current_occurrence(task, now=timezone.now()).at)
    return ""


def _mark_done(task: Task, now: datetime) -> None:
    """For a series it is the current occurrence, as in chat. Setting the status ends the whole series."""
    if task_get(task.pk).is_open:  # Its parent may have been earlier in the same selection.
        task_actions.finish_current(Action(now), task)


def _skip_once(task: Task, now: datetime) -> None:
    occurrences.skip(Action(now), task, current_occurrence(task, now=now).key)


def _cancel(task: Task, now: datetime) -> None:
    if task_get(task.pk).is_open:
        task_actions.cancel(Action(now), task)


def _set_priority(priority: Priority) -> Operation:
    return Operation(
        f"priority_{priority}",
        format_lazy(_("Set priority: {priority}"), priority=priority.label),
        run=lambda task, now: task_actions.update(Action(now), task, {"priority": priority}),
    )


def _rule_in_words(task: Task) -> str:
    with isolated(task):
        return describe_rule(task.recurrence_rule, start=task.anchor) if task.recurrence_rule and task.anchor else ""
    return task.recurrence_rule


def _occurrences(task: Task, now: datetime) -> dict[str, list[Occurrence]]:
    with isolated(task):
        return {
            "overdue": overdue_occurrences([task], now=now).get(task.pk, []),
            "upcoming": list(islice(upcoming_occurrences(task, since=now), OCCURRENCES_SHOWN)),
        }
    return {}


def _next_rings(task: Task, now: datetime) -> list[Ring]:
    with isolated(task):
        return list(islice(rings_to_come(task, ring_records([task], since=now)[task.pk], now=now), OCCURRENCES_SHOWN))
    return []


@admin.register(Task, site=site)
class TaskAdmin(ServiceAdmin):
    menu = Menu(Section.PLANS, 20, "task_alt")
    list_display = ["task", "when", "place", "priority_badge", "status_badge"]
    list_filter = ["status", WhenFilter, "priority", ListFilter, GroupFilter]
    list_select_related = ["task_list", "task_group", "parent_task"]
    ordering = ["-status", _SOONEST.asc(nulls_last=True)]  # "todo" happens to sort last.
    search_fields = ["title", "content"]

    form = TaskForm
    inlines = [ReminderInline, SubtaskInline]
    autocomplete_fields = ["parent_task", "blocked_by_task"]
    fieldsets = [
        (None, {"fields": ["title", "content", "priority", "status"]}),
        (
            _("When"),
            {
                "fields": [
                    "start",
                    "end",
                    "busy",
                    "due",
                    "recurrence_rule",
                    "recurrence_end",
                    "pinned_zone",
                    "has_default_reminder",
                    "tell_contacts_after_minutes",
                ]
            },
        ),
        (_("Medicine and nagging"), {"fields": ["is_medicine", "course_days", "taper_in_words", "nag_every_minutes"]}),
        (_("Pause"), {"fields": ["paused_since", "paused_until"]}),
        (_("Where it belongs"), {"fields": ["task_list", "task_group", "parent_task", "blocked_by_task"]}),
        (_("More"), {"fields": ["estimated_duration_minutes", "reminder_prompt"]}),
    ]
    summary_template = "admin/tasks_app/task/summary.html"
    deletion_note = _("Subtasks go too, and pending reminders are cancelled.")
    operations = [
        Operation("done", _("Mark done"), _mark_done, _can_answer, "check", aim=_current_time),
        Operation(
            "skip",
            _("Skip once"),
            _skip_once,
            lambda task: task.is_series and _can_answer(task),
            "skip_next",
            aim=_current_time,
        ),
        Operation("cancel", _("Cancel task"), _cancel, lambda task: task.is_open, "block"),
        Operation(
            "reopen",
            _("Reopen"),
            lambda task, now: task_actions.update(Action(now), task, {}, status=TaskStatus.TODO),
            lambda task: not task.is_open,
            "undo",
        ),
        *map(_set_priority, Priority),
    ]

    @admin.display(description=_("task"), ordering="title")
    def task(self, task: Task) -> str:
        return with_note(row_name(task), f"↳ {row_name(task.parent_task)}" if task.parent_task else "")

    @admin.display(description=_("time"), ordering=_SOONEST.asc(nulls_last=True))
    def when(self, task: Task) -> str:
        if overdue_since := getattr(task, "overdue_since", None):
            day_or_time = timezone.localdate(overdue_since) if task.due_date else overdue_since
            return with_note(moment(day_or_time, alarming=True), f"{_('Overdue')} · ↻ {_rule_in_words(task)}")
        if rule := _rule_in_words(task):
            return with_note(f"↻ {rule}", clock_text(task.anchor) if isinstance(task.anchor, datetime) else "")
        is_overdue = task.is_overdue(timezone.now())
        if task.start and task.due:
            deadline = format_html("{} {}", _("Due"), moment(task.due, alarming=is_overdue))
            return with_note(moment(task.start), deadline)
        if is_overdue:
            return with_note(moment(task.anchor, alarming=True), _("Overdue"))
        return with_note(moment(task.anchor), task.kind.label if task.anchor else "")

    @admin.display(description=_("list"), ordering="task_list")
    def place(self, task: Task) -> str:
        return with_note(task.task_list.label, task.task_group.name if task.task_group else "")

    @admin.display(description=_("priority"), ordering=BY_PRIORITY)
    def priority_badge(self, task: Task) -> str:
        return priority_badge(task.priority)

    @admin.display(description=_("status"), ordering="status")
    def status_badge(self, task: Task) -> str:
        return status_badge(task.status)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        oldest = overdue_records().filter(task=OuterRef("pk")).values("due_at_utc")[:1]
        of_series = Case(When(series_start__gt="", due_at_utc__isnull=False, then=Subquery(oldest)))
        return super().get_queryset(request).annotate(overdue_since=of_series)

    def get_search_results(self, request: HttpRequest, tasks: QuerySet, query: str) -> tuple[QuerySet, bool]:
        return matching(tasks, query) if one_line(query) else tasks, False

    def summary(self, request: HttpRequest, row: Task) -> dict[str, Any]:
        now = timezone.now()
        found = history_of_days(first=None, last=None, now=now, task=row)
        items = row.schedule_items.order_by("-reminder_time_utc")[:OCCURRENCES_SHOWN]
        return {
            "badges": [status_badge(row.status), priority_badge(row.priority)],
            "rule": _rule_in_words(row),
            **(_occurrences(row, now) if row.is_series else {}),
            **history_context(found, found.entries[::-1][:OCCURRENCES_SHOWN], now=now),
            "span": SpanForm(initial={"task": row.pk}, auto_id="span_%s"),
            "rings": _next_rings(row, now),
            "items": [(item, state_badge(item)) for item in items],
            "is_faulty": not can_expand(row) or faulty_tasks().filter(pk=row.pk).exists(),
        }

    def deletion_line(self, row: Task) -> str:
        return with_names(row, _("With its subtasks:"), with_subtasks([row])[1:])

    def create(self, edit: Edit) -> Task:
        return task_store(None, edit)

    def update(self, edit: Edit) -> None:
        task_store(edit.row, edit)

    def remove(self, rows: list[Task], now: datetime) -> None:
        """A batch at a time, because the user's reminders wait while their file is locked."""
        for batch in chunked([task.pk for task in rows], DELETED_AT_ONCE):
            task_actions.delete_many(Action(now), list(Task.objects.filter(pk__in=batch)))
