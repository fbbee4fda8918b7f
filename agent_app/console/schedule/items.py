"""The admin's list and form for reminders, and the buttons that answer them."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from agent_app.actions import reminders
from agent_app.actions.outcomes import correct_reminder
from agent_app.actions.tasks import finish_if_open
from agent_app.console.schedule.display import state_badge
from agent_app.console.schedule.timeline import timeline
from agent_app.console.tasks.display import priority_badge
from agent_app.console.times import WhenField
from agent_app.toolkit.action import Action
from amaya_site.console.display import Words, moment, row_name, with_note
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.site import site
from amaya_site.errors import Conflict
from amaya_site.times import same_time_tomorrow
from schedule_app.models import ScheduleItem
from schedule_app.reminders.ladder import reminder_retry
from schedule_app.reminders.selectors import reminders_in_trouble
from schedule_app.rings.pending import rings_without_items
from schedule_app.states import AWAITING_ANSWER, OPEN, Status, Trigger, next_status
from tasks_app.models import BY_PRIORITY, Outcome

LATER_SHOWN = 5
_DUE = Coalesce("snoozed_until_utc", "reminder_time_utc")


def _allowing(trigger: Trigger) -> Callable[[ScheduleItem], bool]:
    return lambda item: next_status(item.acknowledgment_status, trigger) is not None


def _in_state(state: Status) -> Callable[[ScheduleItem], bool]:
    return lambda item: item.acknowledgment_status == state


def _send_again(item: ScheduleItem, now: datetime) -> None:
    """It changes nothing that the user said, and a send cannot be taken back, so it needs no action."""
    reminder_retry(item=item, now=now)


def _acting(action: Callable[[Action, ScheduleItem], object]) -> Callable[[ScheduleItem, datetime], object]:
    return lambda item, now: action(Action(now), item)


def _can_acknowledge(item: ScheduleItem) -> bool:
    if item.acknowledgment_status == Status.SNOOZED:
        return not item.is_ring
    return item.acknowledgment_status in AWAITING_ANSWER or (
        item.acknowledgment_status == Status.IGNORED and item.wants_answer
    )


def _acknowledge(item: ScheduleItem, now: datetime) -> None:
    """A snoozed reminder has no message to answer, so what is recorded is its outcome."""
    if item.acknowledgment_status == Status.SNOOZED:
        correct_reminder(Action(now), item, Outcome.DONE)
    else:
        reminders.acknowledge(Action(now), item)


def _can_finish(item: ScheduleItem) -> bool:
    return item.is_ring and item.wants_answer and item.acknowledgment_status != Status.PENDING


def _finish(item: ScheduleItem, now: datetime) -> None:
    if why_not := finish_if_open(Action(now), item.task_id or "", item.occurrence_key):
        raise Conflict(why_not)


def _snooze(name: str, label: Words, until: Callable[[datetime], datetime]) -> Operation:
    def snooze(item: ScheduleItem, now: datetime) -> None:
        reminders.snooze(Action(now), item, until=until(now))

    return Operation(f"snooze_{name}", label, snooze, _allowing(Trigger.SNOOZE), "snooze")


class ItemForm(forms.ModelForm):
    reminder_time_utc = WhenField(label=_("Reminder time"), needs_time=True)

    class Meta:
        model = ScheduleItem
        fields = ["title", "reminder_time_utc", "priority", "channel", "reminder_prompt"]
        widgets = {"reminder_prompt": UnfoldAdminTextareaWidget({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["reminder_time_utc"] = self.instance.due_at


class AttentionFilter(admin.SimpleListFilter):
    title = _("progress")
    parameter_name = "progress"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [("open", _("Still open")), ("waiting", _("Waiting for an answer")), ("trouble", _("Not delivered"))]

    def queryset(self, request: HttpRequest, items: QuerySet[ScheduleItem]) -> QuerySet[ScheduleItem]:
        if self.value() == "trouble":
            return items.filter(pk__in=reminders_in_trouble())
        states = {"open": OPEN, "waiting": AWAITING_ANSWER}.get(self.value() or "")
        return items.filter(acknowledgment_status__in=states) if states else items


class StateFilter(admin.ChoicesFieldListFilter):
    def choices(self, changelist: Any) -> Iterator[Any]:
        for choice in super().choices(changelist):
            is_ignored = choice["display"] == Status.IGNORED.label
            yield {**choice, "display": _("Skipped or unanswered")} if is_ignored else choice


@admin.register(ScheduleItem, site=site)
class ScheduleItemAdmin(ServiceAdmin):
    menu = Menu(Section.PLANS, 30, "notifications")
    list_display = ["reminder", "when", "state", "priority_badge", "origin"]
    list_filter = [AttentionFilter, ("acknowledgment_status", StateFilter), "priority", "origin", "channel"]
    search_fields = ["title", "reminder_prompt"]
    ordering = [_DUE.desc()]
    list_before_template = "admin/schedule_app/scheduleitem/later.html"

    form = ItemForm
    summary_template = "admin/schedule_app/scheduleitem/summary.html"
    operations = [
        Operation("acknowledge", _("Got it"), _acknowledge, _can_acknowledge, "check"),
        Operation("done", _("Mark done"), _finish, _can_finish, "done_all"),
        _snooze("minutes", _("Snooze 10 minutes"), lambda now: now + timedelta(minutes=10)),
        _snooze("hour", _("Snooze an hour"), lambda now: now + timedelta(hours=1)),
        _snooze("tomorrow", _("Snooze until tomorrow"), same_time_tomorrow),
        Operation("skip", _("Skip"), _acting(reminders.skip), _allowing(Trigger.SKIP), "skip_next"),
        Operation("retry", _("Send again"), _send_again, _in_state(Status.FAILED), "refresh"),
        Operation("cancel", _("Cancel reminder"), _acting(reminders.cancel), _allowing(Trigger.CANCEL), "block"),
        Operation("reopen", _("Reopen"), _acting(reminders.reopen), _in_state(Status.CANCELLED), "undo"),
    ]

    @admin.display(description=_("reminder"), ordering="title")
    def reminder(self, item: ScheduleItem) -> str:
        return with_note(row_name(item), item.detail)

    @admin.display(description=_("time"), ordering=_DUE)
    def when(self, item: ScheduleItem) -> str:
        return moment(item.due_at)

    @admin.display(description=_("state"), ordering="acknowledgment_status")
    def state(self, item: ScheduleItem) -> str:
        return state_badge(item)

    @admin.display(description=_("priority"), ordering=BY_PRIORITY)
    def priority_badge(self, item: ScheduleItem) -> str:
        return priority_badge(item.priority)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        is_plain_list = self.has_view_permission(request) and request.method == "GET" and not request.GET
        later = rings_without_items(timezone.now(), most=LATER_SHOWN) if is_plain_list else []
        return super().changelist_view(request, {"later": later, **(extra_context or {})})

    def has_change_permission(self, request: HttpRequest, obj: ScheduleItem | None = None) -> bool:
        """A reminder that closed while its form was open gets the service's refusal, rather than a bare 403."""
        is_editable = obj is None or obj.acknowledgment_status in OPEN or request.method == "POST"
        return super().has_change_permission(request) and is_editable

    def has_delete_permission(self, request: HttpRequest, obj: ScheduleItem | None = None) -> bool:
        return False  # Cancelling keeps the record of what was sent.

    def summary(self, request: HttpRequest, row: ScheduleItem) -> dict[str, Any]:
        return {"badges": [state_badge(row), priority_badge(row.priority)], "steps": timeline(row, now=timezone.now())}

    def create(self, edit: Edit) -> ScheduleItem:
        fields = dict(edit.changes)
        return reminders.create(Action(edit.now), at=fields.pop("reminder_time_utc"), **fields)

    def update(self, edit: Edit) -> None:
        fields = dict(edit.changes)
        reminders.change(Action(edit.now), edit.row, at=fields.pop("reminder_time_utc", None), **fields)
