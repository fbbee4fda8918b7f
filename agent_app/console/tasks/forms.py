"""A task's form and its inlines, and how each becomes calls to the actions."""

from datetime import datetime
from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from agent_app.actions import pauses
from agent_app.actions import tasks as task_actions
from agent_app.console.tasks.repeats import RepeatWidget, first_reminder, repeat_read, repeat_shown
from agent_app.console.times import WhenField
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.console.editing import Edit, ServiceInline
from amaya_site.errors import InvalidInput
from tasks_app.courses import taper_text
from tasks_app.models import Task, TaskReminder
from tasks_app.pauses import pause_ahead
from tasks_app.series import can_expand
from tasks_app.services import TaskFields
from tasks_app.services.pausing import pause_between
from tasks_app.services.timing import checked_span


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
    course_days = forms.IntegerField(
        label=_("Days of the course"),
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("Counted from the next dose. It sets the end."),
    )
    taper_in_words = forms.CharField(
        label=_("Taper"),
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": "40 mg x 3; 20 mg x 3"}),
        help_text=_("Counted from the next dose. It sets the end."),
    )
    paused_since = WhenField(label=_("Paused from"), required=False, help_text=_("Clear both to resume."))
    paused_until = WhenField(label=_("Paused through"), required=False)

    class Meta(SubtaskForm.Meta):
        widgets = {
            "content": UnfoldAdminTextareaWidget({"rows": 3}),
            "reminder_prompt": UnfoldAdminTextareaWidget({"rows": 2}),
            "recurrence_rule": RepeatWidget,
        }
        help_texts = {"has_default_reminder": _("15 minutes before an event, and an hour before a deadline.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        task = self.instance
        self.initial.update(start=task.start, end=task.end, recurrence_end=task.recurrence_end_at_utc)
        self.initial["pinned_zone"] = _pinned_zone(task)
        self.initial["taper_in_words"] = taper_text(task.taper)
        if can_expand(task) and (pause := pause_ahead(task, timezone.now())):
            self.initial.update(paused_since=pause.since, paused_until=pause.until)
        cast(WhenField, self.fields["end"]).count_from(self["start"])
        cast(WhenField, self.fields["paused_until"]).count_from(self["paused_since"])
        self.fields["task_list"].required = not task._state.adding
        self.initial["recurrence_rule"] = repeat_shown(task)
        self.ring_from_words: datetime | None = None  # As in "every Monday at 9", for a task with no other time.

    def clean(self) -> dict[str, Any]:
        """Refuses, at the field, whatever the services would quietly read as something else."""
        values = self.cleaned_data
        if not self.errors:
            self._check_span(values)
            self._check_repeat(values)
            self._check_place(values)
        return values

    def _check_span(self, values: dict[str, Any]) -> None:
        try:
            checked_span(values["start"], values["end"], current_user().zone)
        except InvalidInput as error:
            self.add_error("end", str(error))

    def _check_repeat(self, values: dict[str, Any]) -> None:
        if values["recurrence_end"] and not (values["recurrence_rule"] or self.instance.extra_dates):
            self.add_error("recurrence_end", _("Say how it repeats, or clear this."))
        if "recurrence_rule" not in self.changed_data:
            values["recurrence_rule"] = self.instance.recurrence_rule
            return
        anchor = values["start"] or values["due"] or first_reminder(self.data)
        try:
            values["recurrence_rule"], first = repeat_read(values["recurrence_rule"], anchor=anchor)
            self.ring_from_words = first if isinstance(first, datetime) else None
        except InvalidInput as error:
            self.add_error("recurrence_rule", str(error))

    def _check_place(self, values: dict[str, Any]) -> None:
        parent, task_list, group = values["parent_task"], values["task_list"], values["task_group"]
        if parent and {"parent_task", "task_list", "task_group"} & set(self.changed_data):
            if task_list not in (None, parent.task_list):
                text = _("A subtask is in its parent's list, “%(name)s”. Choose that, or clear the parent.")
                self.add_error("task_list", text % {"name": parent.task_list.label})
            elif group != parent.task_group and (group or "task_group" in self.changed_data):
                self.add_error("task_group", _("A subtask is in its parent's group. Choose that, or clear the parent."))
        elif group and task_list and group.task_list != task_list:
            self.add_error("task_group", _("The group “%(group)s” is in another list.") % {"group": group.name})


class ReminderForm(forms.ModelForm):
    at_utc = WhenField(label=_("Reminder time"), needs_time=True)

    class Meta:
        model = TaskReminder
        fields = ["at_utc"]


class ReminderInline(ServiceInline):
    model = TaskReminder
    form = ReminderForm
    template = "admin/tasks_app/task/reminders.html"
    verbose_name_plural = _("Planned reminders, which move with the task")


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
    form = cast(TaskForm, edit.form)
    if "start" in fields:  # The end stays as it was shown, where chat would move it along.
        fields.setdefault("end", form.cleaned_data["end"])
    if fields.keys() & {"task_list", "task_group"} and form.cleaned_data["parent_task"]:
        fields["parent_task"] = form.cleaned_data["parent_task"]  # Unsaid, it would leave its parent.
    status = fields.pop("status", None)
    pause: dict[str, Any] = {name: fields.pop(name) for name in ("paused_since", "paused_until") if name in fields}
    if "taper_in_words" in fields:
        fields["taper"] = fields.pop("taper_in_words")
    if edit.inlines["reminders"].has_changed():
        fields["reminders"] = _reminder_times(edit.inlines["reminders"])
    if form.ring_from_words:
        fields["reminders"] = [form.ring_from_words]
    task = _fields_store(task, fields, edit.now)
    if pause:
        _pause_store(task, pause, edit.now)
    for form in edit.inlines["subtasks"]:
        _subtask_store(form, parent=task, now=edit.now)
    _status_store(task, status, edit.now)
    return task


def _pause_store(task: Task, changes: dict[str, Any], now: datetime) -> None:
    old = pause_ahead(task, now)
    since, until = changes.get("paused_since", old and old.since), changes.get("paused_until", old and old.until)
    span = pause_between(since, until, now=now) if since or until else None
    if old and (not span or span.since > old.since):
        pauses.resume(Action(now), [task])
    if span:
        pauses.pause(Action(now), [task], span)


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
