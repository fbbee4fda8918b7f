"""The admin's pages for lists and groups."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from agent_app.actions import lists as list_actions
from agent_app.toolkit.action import Action
from amaya_site.console.display import link, with_names
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.fields import HoursField
from amaya_site.console.menu import Menu, Section
from amaya_site.console.site import site
from tasks_app.models import TaskGroup, TaskList, TaskStatus
from tasks_app.selectors import group_find, list_find


class _TaskHolderAdmin(ServiceAdmin):
    search_fields = ["name"]
    filter_name: str

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request).order_by("pk")
        return rows.annotate(open_count=Count("tasks", filter=Q(tasks__status=TaskStatus.TODO)))

    @admin.display(description=_("open tasks"), ordering="open_count")
    def open_tasks(self, row: TaskList | TaskGroup) -> str:
        query = f"{self.filter_name}={row.pk}&status__exact={TaskStatus.TODO}"
        return link(f"{reverse('admin:tasks_app_task_changelist')}?{query}", row.open_count)  # type: ignore[union-attr]


class TaskListForm(forms.ModelForm):
    planned = forms.NullBooleanField(
        label=_("Planned"),
        widget=UnfoldAdminSelectWidget(
            choices=[("", _("Unless it is a shopping list")), (True, _("Yes")), (False, _("No"))]
        ),
    )
    hours = HoursField(label=_("Own hours"), required=False, help_text=_("Leave it empty to use your work hours."))

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if (other := list_find(name)) and other.pk != self.instance.pk:
            raise forms.ValidationError(_("There is already a list called “%(name)s”.") % {"name": other.label})
        return name


class TaskGroupForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            other = group_find(values["name"], task_list=values.get("task_list") or self.instance.task_list)
            if other and other.pk != self.instance.pk:
                self.add_error("name", _("This list already has a group called “%(name)s”.") % {"name": other.name})
        return values


@admin.register(TaskList, site=site)
class TaskListAdmin(_TaskHolderAdmin):
    menu = Menu(Section.PLANS, 40, "folder")
    list_display = ["list_name", "open_tasks", "planning"]
    form = TaskListForm
    fields = ["name", "planned", "hours"]
    filter_name = "list"
    deletion_note = _("Its tasks move to the Inbox.")
    undeletable_note = _("A built-in list always stays.")

    @admin.display(description=_("name"), ordering="name")
    def list_name(self, task_list: TaskList) -> str:
        return task_list.label

    @admin.display(description=_("planned"))
    def planning(self, task_list: TaskList) -> str:
        return list_actions.planning_text(task_list)

    def has_delete_permission(self, request: HttpRequest, obj: TaskList | None = None) -> bool:
        return super().has_delete_permission(request) and not (obj and obj.is_built_in)

    def deletion_line(self, row: TaskList) -> str:
        return with_names(row, _("With its groups:"), TaskGroup.objects.filter(task_list=row))

    def create(self, edit: Edit) -> TaskList:
        task_list = list_actions.create(Action(edit.now), edit.changes["name"])
        self._set_hours(task_list, edit)
        return task_list

    def update(self, edit: Edit) -> None:
        if "name" in edit.changes:
            list_actions.rename(Action(edit.now), edit.row, edit.changes["name"])
        self._set_hours(edit.row, edit)

    def _set_hours(self, task_list: TaskList, edit: Edit) -> None:
        planned, hours = edit.changes.get("planned", task_list.planned), edit.changes.get("hours", task_list.hours)
        if (planned, hours) != (task_list.planned, task_list.hours):
            list_actions.set_hours(Action(edit.now), task_list, planned=planned, hours=hours)

    def remove(self, rows: list[TaskList], now: datetime) -> None:
        for task_list in rows:
            list_actions.delete(Action(now), task_list)


@admin.register(TaskGroup, site=site)
class TaskGroupAdmin(_TaskHolderAdmin):
    menu = Menu(Section.PLANS, 50, "label")
    list_display = ["name", "list_name", "open_tasks"]
    list_select_related = ["task_list"]
    form = TaskGroupForm
    filter_name = "group"
    deletion_note = _("Its tasks stay in their list.")

    @admin.display(description=_("list"), ordering="task_list")
    def list_name(self, group: TaskGroup) -> str:
        return group.task_list.label

    def get_fields(self, request: HttpRequest, obj: TaskGroup | None = None) -> list[str]:
        return ["name"] if obj else ["name", "task_list"]

    def create(self, edit: Edit) -> TaskGroup:
        return list_actions.create_group(Action(edit.now), **edit.changes)

    def update(self, edit: Edit) -> None:
        if edit.changes:
            list_actions.rename_group(Action(edit.now), edit.row, edit.changes["name"])

    def remove(self, rows: list[TaskGroup], now: datetime) -> None:
        for group in rows:
            list_actions.delete_group(Action(now), group)
