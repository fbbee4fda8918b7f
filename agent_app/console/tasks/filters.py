"""The filters beside the list of tasks."""

from datetime import timedelta

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from amaya_site.console.display import Words
from tasks_app.models import Task, TaskGroup, TaskList
from tasks_app.selectors import falling_between, overdue_tasks


class WhenFilter(admin.SimpleListFilter):
    title = _("time")
    parameter_name = "when"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [
            ("overdue", _("Overdue")),
            ("today", _("Today")),
            ("week", _("Next 7 days")),
            ("repeating", _("Repeating")),
            ("undated", _("No date")),
        ]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Task]) -> QuerySet[Task]:
        match self.value():
            case "overdue":
                return tasks.filter(pk__in=overdue_tasks(now=timezone.now()))
            case "today" | "week" as span:
                today = timezone.localdate()
                return falling_between(tasks, first=today, last=today + timedelta(days=6 if span == "week" else 0))
            case "repeating":
                return tasks.exclude(series_start="")
            case "undated":
                return tasks.filter(start_at_utc=None, due_at_utc=None, reminder_time_utc=None)
        return tasks


class ListFilter(admin.SimpleListFilter):
    title = _("list")
    parameter_name = "list"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [(task_list.pk, task_list.label) for task_list in TaskList.objects.all()]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Task]) -> QuerySet[Task]:
        return tasks.filter(task_list=self.value()) if self.value() else tasks


class GroupFilter(admin.SimpleListFilter):
    title = _("group")
    parameter_name = "group"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return list(TaskGroup.objects.values_list("pk", "name"))

    def queryset(self, request: HttpRequest, tasks: QuerySet[Task]) -> QuerySet[Task]:
        return tasks.filter(task_group=self.value()) if self.value() else tasks
