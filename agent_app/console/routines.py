"""The admin's pages for stocks, habits and the record for a doctor."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from agent_app.actions import habits
from agent_app.actions import tasks as task_actions
from agent_app.actions.stock import remove_stock, set_stock, supply_text
from agent_app.console.times import DayField
from agent_app.toolkit.action import Action
from agent_app.transfer.writers.dose_record import MEDIA_TYPES, dose_record
from amaya_site.accounts.models import Language
from amaya_site.console.display import moment, row_name
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.pages import FormPage, download
from amaya_site.console.site import site
from schedule_app.routines.grid import routines
from tasks_app.amounts import plain_number
from tasks_app.models import MAX_TITLE_CHARS, Habit, Stock
from tasks_app.selectors import task_get
from tasks_app.stock import refill_at, supply


class StockForm(forms.ModelForm):
    left = forms.DecimalField(label=_("Left now"), widget=UnfoldAdminDecimalFieldWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance._state.adding:
            self.initial["left"] = plain_number(supply(self.instance, now=timezone.now()).left)
        elif isinstance(field := self.fields["task"], forms.ModelChoiceField):
            field.queryset = routines().filter(stock=None)


@admin.register(Stock, site=site)
class StockAdmin(ServiceAdmin):
    menu = Menu(Section.PLANS, 35, "medication")
    list_display = ["name", "left", "refill"]
    ordering = ["pk"]
    form = StockForm
    deletion_note = _("The task and its history stay.")

    @admin.display(description=_("task"))
    def name(self, stock: Stock) -> str:
        return row_name(stock)

    @admin.display(description=_("Left now"))
    def left(self, stock: Stock) -> str:
        return supply_text(supply(stock, now=timezone.now()))

    @admin.display(description=_("Refill reminder"))
    def refill(self, stock: Stock) -> str:
        return moment(refill_at(stock, supply(stock, now=timezone.now())))

    def get_fields(self, request: HttpRequest, obj: Stock | None = None) -> list[str]:
        return [*(() if obj else ["task"]), "left", "per_occurrence", "refill_days"]

    def create(self, edit: Edit) -> Stock:
        changes = dict(edit.changes)
        return set_stock(Action(edit.now), changes.pop("task"), count=changes.pop("left"), **changes)

    def update(self, edit: Edit) -> None:
        if changes := dict(edit.changes):
            set_stock(Action(edit.now), edit.row.task, count=changes.pop("left", None), **changes)

    def remove(self, rows: list[Stock], now: datetime) -> None:
        for stock in rows:
            remove_stock(Action(now), stock.task)


class HabitForm(forms.ModelForm):
    title = forms.CharField(label=_("title"), max_length=MAX_TITLE_CHARS, widget=UnfoldAdminTextInputWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance._state.adding:
            self.initial["title"] = self.instance.title


@admin.register(Habit, site=site)
class HabitAdmin(ServiceAdmin):
    menu = Menu(Section.PLANS, 34, "self_improvement")
    list_display = ["name", "standing"]
    ordering = ["pk"]
    form = HabitForm
    fields = ["title", "times", "per", "unit"]
    deletion_note = _("Its task and its history go too.")
    operations = [
        Operation(
            "log",
            _("Mark done"),
            lambda habit, now: habits.log(Action(now), habit),
            lambda one: one.task.is_open,
            "check",
        )
    ]

    @admin.display(description=_("habit"))
    def name(self, habit: Habit) -> str:
        return row_name(habit)

    @admin.display(description=_("status"))
    def standing(self, habit: Habit) -> str:
        return habits.progress_text(habit, timezone.now())

    def create(self, edit: Edit) -> Habit:
        return habits.create(Action(edit.now), **edit.changes)

    def update(self, edit: Edit) -> None:
        changes = dict(edit.changes)
        if title := changes.pop("title", ""):
            task_actions.update(Action(edit.now), edit.row.task, {"title": title})
        if changes:
            habits.update(Action(edit.now), task_get(edit.row.task_id), **changes)

    def remove(self, rows: list[Habit], now: datetime) -> None:
        task_actions.delete_many(Action(now), [habit.task for habit in rows])


class RecordForm(forms.Form):
    task = forms.ChoiceField(label=_("Task"), required=False, widget=UnfoldAdminSelectWidget)
    first = DayField(
        label=_("First day"), required=False, looks_back=True, help_text=_("With no days given, it covers the last 30.")
    )
    last = DayField(label=_("Last day"), required=False, looks_back=True)
    language = forms.ChoiceField(
        label=capfirst(_("language")), choices=Language.choices, widget=UnfoldAdminSelectWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [("", _("Every medicine")), *((task.pk, row_name(task)) for task in routines())]
        self.fields["task"].choices = choices  # type: ignore[attr-defined]


@site.page
class RecordPage(FormPage):
    route, name, title = "record/", "dose_record", _("Medication record")
    menu = Menu(Section.PLANS, 36, "clinical_notes")
    template_name = "admin/schedule_app/record.html"
    form_class = RecordForm

    def get_initial(self) -> dict[str, Any]:
        return {"language": self.request.LANGUAGE_CODE}

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        asked, format = form.cleaned_data, "csv" if "csv" in self.request.POST else "html"
        tasks = [task_get(asked["task"])] if asked["task"] else None
        record = dose_record(first=asked["first"], last=asked["last"], now=timezone.now(), tasks=tasks)
        content = record.file(format, asked["language"])
        if format == "csv":
            return download(content, record.file_name(format), MEDIA_TYPES[format])
        return HttpResponse(content, content_type=MEDIA_TYPES[format])
