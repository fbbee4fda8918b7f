"""A repeat typed in words, in either language, and the preview of the dates that it gives."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from agent_app.console.times import WhenField
from amaya_site.accounts.scope import current_user
from amaya_site.console.pages import Page
from amaya_site.console.site import site
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import clock_text, when_text
from amaya_site.times import When, last_instant, placed
from tasks_app.models import Task
from tasks_app.phrases import read_time
from tasks_app.recurrence import describe_rule, expand, parse_rule
from tasks_app.series import can_expand

DATES_PREVIEWED = 5
_TIMES = ("start", "due", "recurrence_end")
_REMINDER = re.compile(r"(reminders-\d+)-at_utc_0")


def repeat_read(text: str, *, anchor: When | None) -> tuple[str, When | None]:
    """The rule, and for a task with no time of its own, the first time that the words give."""
    if not text or "=" in text:
        return text and parse_rule(text).text, None
    reading = read_time(text, now=timezone.localtime())
    if not reading.recurrence_rule or reading.rest.strip():
        hint = _("Write a repeat such as “every Monday” or “every 2 weeks”, or an RRULE.")
        raise InvalidInput(f"{reading.declined} {hint}".strip())
    if anchor is None:
        return reading.recurrence_rule, reading.at
    names_a_time = isinstance(reading.at, datetime) and not parse_rule(reading.recurrence_rule).is_within_a_day
    if names_a_time and _clock(reading.at) != _clock(anchor):
        raise InvalidInput(_("The time in these words is not the task's own time. Change one, or leave it out."))
    return reading.recurrence_rule, None


def repeat_shown(task: Task) -> str:
    """In words, unless they would read back as another rule."""
    with suppress(AmayaError):
        if task.recurrence_rule and can_expand(task) and task.anchor:
            words = describe_rule(task.recurrence_rule, start=task.anchor)
            if repeat_read(words, anchor=task.anchor)[0] == task.recurrence_rule:
                return words
    return task.recurrence_rule


def first_reminder(data: Mapping[str, Any]) -> When | None:
    """Among the form's inline rows. A task with no time of its own repeats from there."""
    times = []
    for row in (found[1] for name in data if (found := _REMINDER.fullmatch(name))):
        with suppress(forms.ValidationError):
            if not data.get(f"{row}-DELETE"):
                times.append(WhenField(needs_time=True).clean([data.get(f"{row}-at_utc_{part}") for part in "012"]))
    return min(times, default=None)


def _clock(when: When | None) -> str:
    return clock_text(when) if isinstance(when, datetime) else ""


class RepeatWidget(UnfoldAdminTextInputWidget):
    def __init__(self) -> None:
        super().__init__({"placeholder": _("every Monday")})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        watched = ", ".join([f"[name={name}]", "[name^=reminders-]", *(f"[name^={field}_]" for field in _TIMES)])
        return format_html(
            '<div class="am-grow">{}<p class="am-preview" role="status" hx-get="{}" hx-include="{}" '
            'hx-trigger="load, input delay:300ms from:closest form"></p></div>',
            super().render(name, value, attrs, renderer),
            reverse("admin:repeat_preview"),
            watched,
        )


class _PreviewForm(forms.Form):
    recurrence_rule = forms.CharField(max_length=500)
    start, due, recurrence_end = (WhenField(required=False) for _name in _TIMES)


@site.page
class RepeatPreview(Page):
    route, name = "repeat-preview/", "repeat_preview"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = _PreviewForm(request.GET)
        try:
            text = _preview(first_reminder(request.GET), **form.cleaned_data) if form.is_valid() else ""
        except AmayaError as refusal:
            text = str(refusal)
        return HttpResponse(format_html("{}", text))


def _preview(
    reminder: When | None, recurrence_rule: str, start: When | None, due: When | None, recurrence_end: When | None
) -> str:
    zone, now = current_user().zone, timezone.now()
    text, first = repeat_read(recurrence_rule, anchor=start or due or reminder)
    anchor: date = start or due or reminder or first or timezone.localdate()
    since = now if isinstance(anchor, datetime) else timezone.localdate()
    dates = islice(expand(parse_rule(text), anchor, zone=zone, since=since), DATES_PREVIEWED)
    shown = [
        one for one in dates if not recurrence_end or last_instant(one, zone) <= last_instant(recurrence_end, zone)
    ]
    listed = " · ".join(when_text(placed(one, zone)) for one in shown) or _("No more occurrences.")
    return f"↻ {describe_rule(text, start=anchor)}: {listed}"
