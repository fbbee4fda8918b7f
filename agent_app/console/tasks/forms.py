"""A task's form and its inlines, and how each becomes calls to the actions."""

from datetime import datetime
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from agent_app.actions import tasks as task_actions
from agent_app.toolkit.action import Action
from amaya_site.accounts.validators import find_zone
from amaya_site.console.editing import Edit, ServiceInline
from amaya_site.console.fields import WhenField
from tasks_app.models import Task, TaskReminder
from tasks_app.occurrences import can_expand
from tasks_app.services import TaskFields


class SubtaskForm(forms.ModelForm):
    due = WhenField(label=_("Due"), required=False)

    class Meta:
        model = Task
        fields = ["title", "priority", "status"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["due"] = self.instance.due


class TaskForm(SubtaskForm):
    start = WhenField(label=_("Starts"), required=False, help_text=_("Leave the time empty for a whole day."))
    end = WhenField(label=_("Ends"), required=False)
    recurrence_end = WhenField(label=_("Repeats until"), required=False)
    pinned_zone = forms.CharField(
        label=_("Pinned time zone"),
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": "Europe/London"}),
        help_text=_("It repeats by that zone's clock, wherever you are. The times above are still in your own zone."),
    )

    class Meta(SubtaskForm.Meta):
        widgets = {
            "content": UnfoldAdminTextareaWidget({"rows": 3}),
            "reminder_prompt": UnfoldAdminTextareaWidget({"rows": 2}),
            "recurrence_rule": UnfoldAdminTextInputWidget({"placeholder": "FREQ=WEEKLY;BYDAY=MO,TH"}),
        }
        help_texts = {"has_default_reminder": _("15 minutes before an event, and an hour before a deadline.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        task = self.instance
        self.initial.update(start=task.start, end=task.end, recurrence_end=task.recurrence_end_at_utc)
        self.initial["pinned_zone"] = _pinned_zone(task)
        self.fields["task_list"].required = not task._state.adding


class ReminderForm(forms.ModelForm):
    at_utc = WhenField(label=_("Reminder time"), needs_time=True)

    class Meta:
        model = TaskReminder
        fields = ["at_utc"]


class ReminderInline(ServiceInline):
    model = TaskReminder
    form = ReminderForm


class SubtaskInline(ServiceInline):
    model = Task
    fk_name = "parent_task"
    form = SubtaskForm
    fields = ["title", "due", "priority", "status"]
    verbose_name, verbose_name_plural = _("subtask"), _("subtasks")


def task_store(task: Task | None, edit: Edit) -> Task:
    """Makes or changes the task with its reminders, then its subtasks. Its status goes last, since it closes them."""
    fields = dict(edit.changes)
    if task and not can_expand(task):  # Saying these again mends it, or has the service name what is wrong.
        fields = {"pinned_zone": _pinned_zone(task), "recurrence_rule": task.recurrence_rule} | fields
    status = fields.pop("status", None)
    if edit.inlines["reminders"].has_changed():
        fields["reminders"] = _reminder_times(edit.inlines["reminders"])
    task = _fields_store(task, fields, edit.now)
    for form in edit.inlines["subtasks"]:
        _subtask_store(form, parent=task, now=edit.now)
    _status_store(task, status, edit.now)
    return task


def _pinned_zone(task: Task) -> str:
    return (task.is_zone_pinned and find_zone(task.timezone)) or ""


def _reminder_times(formset: forms.BaseInlineFormSet) -> list[datetime]:
    """An untouched row keeps its stored time, with the seconds that the form does not show."""
    kept = (form for form in formset if form.cleaned_data and not form.cleaned_data["DELETE"])
    return [form.cleaned_data["at_utc"] if form.has_changed() else form.initial["at_utc"] for form in kept]


def _subtask_store(form: forms.ModelForm, *, parent: Task, now: datetime) -> None:
    subtask = None if form.instance._state.adding else form.instance
    if form.cleaned_data.get("DELETE"):
        task_actions.delete_many(Action(now), list(Task.objects.filter(pk=form.instance.pk)))
    elif form.has_changed():
        fields = {name: form.cleaned_data[name] for name in form.changed_data}
        status = fields.pop("status", None)
        _status_store(_fields_store(subtask, fields | {"parent_task": parent}, now), status, now)


def _fields_store(task: Task | None, fields: dict[str, Any], now: datetime) -> Task:
    if task is None:
        given = {name: value for name, value in fields.items() if value is not None}
        return task_actions.create(Action(now), cast(TaskFields, given))
    return task_actions.update(Action(now), task, cast(TaskFields, fields))[0] if fields else task


def _status_store(task: Task, status: str | None, now: datetime) -> None:
    if status not in (None, task.status):
        task_actions.update(Action(now), task, {}, status=status)
