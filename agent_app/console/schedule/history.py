"""What was due and what became of it, over any span, with a way to correct each outcome."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.actions.outcomes import correct_occurrence, correct_reminder
from agent_app.console.times import DayField
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user
from amaya_site.console.display import Tone, badge
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page, call_service, go_back
from amaya_site.console.rows import ROWS_PER_PAGE
from amaya_site.console.site import site
from amaya_site.errors import AmayaError, Conflict
from amaya_site.times import from_key, last_instant
from schedule_app.history import Entry, History, history_of_days
from schedule_app.reminders.selectors import reminder_get
from schedule_app.routines.grid import month_grid
from tasks_app.models import Outcome, Task
from tasks_app.selectors import task_get
from tasks_app.series import can_expand
from tasks_app.services.timing import YEARS

CORRECTIONS = (Outcome.DONE, Outcome.SKIPPED, Outcome.MISSED, Outcome.OPEN)
_TONES: dict[str, Tone] = {Outcome.OPEN: "blue", Outcome.DONE: "green", Outcome.MISSED: "red"}


class SpanForm(forms.Form):
    task = forms.CharField(required=False, widget=forms.HiddenInput)
    first = DayField(label=_("First day"), required=False, looks_back=True)
    last = DayField(label=_("Last day"), required=False, looks_back=True)


class CorrectionForm(forms.Form):
    task = forms.CharField(required=False)
    key = forms.CharField(required=False)
    item = forms.CharField(required=False)
    outcome = forms.ChoiceField(choices=[(outcome.value, outcome.label) for outcome in CORRECTIONS])

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        with suppress(ValueError):
            if not key or from_key(key).year in YEARS:
                return key
        raise forms.ValidationError(_("Check the year."))


def history_context(found: History, shown: Sequence[Entry], *, now: datetime) -> dict[str, Any]:
    """What the template `history_rows.html` needs."""
    tasks = Task.objects.in_bulk({entry.task_id for entry in shown if entry.task_id})

    def line(entry: Entry) -> tuple[Entry, str, list[Outcome]]:
        task = tasks.get(entry.task_id)
        has_passed = last_instant(entry.at, current_user().zone) < now
        state = badge(entry.label(now), "red") if entry.is_overdue(now) else _badge(entry.outcome, entry.label(now))
        can_be_missed = has_passed and (not task or task.is_series or task.is_reminder_only)
        others = [one for one in CORRECTIONS if one != entry.outcome and (one != Outcome.MISSED or can_be_missed)]
        return entry, state, others

    totals = [_badge(one, f"{one.label} {found.shown_total(one)}") for one in Outcome if found.shown_total(one)]
    if found.overdue:
        totals.insert(0, badge(f"{_('Overdue')} {found.overdue}", "red"))
    return {"lines": list(map(line, shown)), "totals": totals}


def _badge(outcome: Outcome, text: object) -> str:
    return badge(text, _TONES.get(outcome, "grey"))


@site.page
class HistoryPage(Page):
    route, name, title = "history/", "history", _("Outcomes")
    menu = Menu(Section.PLANS, 33, "history")
    template_name = "admin/schedule_app/history.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        span, now = SpanForm(self.request.GET), timezone.now()
        if span.is_valid():
            asked = span.cleaned_data
            task = context["task"] = get_object_or_404(Task, pk=asked["task"]) if asked["task"] else None
            try:
                found = history_of_days(first=asked["first"], last=asked["last"], now=now, task=task)
            except AmayaError as refusal:
                span.add_error("last", str(refusal))
            else:
                page = Paginator(found.entries[::-1], ROWS_PER_PAGE).get_page(self.request.GET.get("page"))
                context["grid"] = month_grid(
                    asked["last"] or asked["first"] or timezone.localdate(now), now=now, task=task
                )
                context |= {"page": page, "found": found, **history_context(found, list(page), now=now)}
        return super().get_context_data(span=span, **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = CorrectionForm(request.POST)
        if not form.is_valid():
            return HttpResponseBadRequest()
        try:
            call_service(request, lambda: _correct(**form.cleaned_data))
        except AmayaError as refusal:
            messages.warning(request, str(refusal))
        else:
            messages.success(request, _("The outcome has been corrected."))
        return go_back(request)


def _correct(*, task: str, key: str, item: str, outcome: str) -> None:
    if item and not (reminder := reminder_get(item)).is_ring:
        correct_reminder(Action(timezone.now()), reminder, Outcome(outcome))
    elif can_expand(owner := task_get(task)):
        correct_occurrence(Action(timezone.now()), owner, key, Outcome(outcome))
    else:
        raise Conflict(_("Amaya cannot work out when this task comes round. Check its times and rule, and save it."))
