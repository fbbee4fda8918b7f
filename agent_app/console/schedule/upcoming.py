"""What will ring. Schedule items are made only a day ahead, so later rings are worked out from their tasks."""

from datetime import date, datetime, timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.console.times import DayField
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page
from amaya_site.console.rows import ROWS_PER_PAGE
from amaya_site.console.site import site
from amaya_site.times import instant
from schedule_app.reminders.selectors import reminders_between
from schedule_app.rings.pending import Pending
from schedule_app.rings.selectors import rings_between
from schedule_app.states import Status

DAYS = 30
MOST_PER_SERIES = 120


class StartForm(forms.Form):
    first = DayField(label=_("First day"), required=False)


@site.page
class UpcomingPage(Page):
    route, name, title = "upcoming/", "upcoming", _("Will ring")
    menu = Menu(Section.PLANS, 32, "schedule")
    template_name = "admin/schedule_app/upcoming.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        span = StartForm(self.request.GET)
        first: date = (span.is_valid() and span.cleaned_data["first"]) or timezone.localdate()
        found = _ringing(max(instant(first), timezone.now()), instant(first + timedelta(days=DAYS)))
        page = Paginator(found, ROWS_PER_PAGE).get_page(self.request.GET.get("page"))
        return super().get_context_data(span=span, page=page, days=DAYS, most=MOST_PER_SERIES, **context)


def _ringing(since: datetime, until: datetime) -> list[Pending]:
    if until <= since:
        return []
    items = reminders_between(since, until).filter(acknowledgment_status__in=(Status.PENDING, Status.SNOOZED))
    found = [
        Pending(item.title, item.due_at, item.priority, item.acknowledgment_status, None, item)
        for item in items
        if not item.is_ring
    ]
    found += (
        Pending(ring.title, ring.at, ring.priority, Status.PENDING, ring.occurrence.task, ring=ring)
        for ring in rings_between(since, until, most_per_series=MOST_PER_SERIES)
        if ring.is_armed and not ring.has_rung
    )
    return sorted(found, key=lambda one: one.at)
