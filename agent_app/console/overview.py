"""A user's own page, and the way in to it."""

from datetime import date, timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.console import charts
from agent_app.console.status import StatusPage, reading_of, service_gauges
from agent_app.console.week import days_with_free_time, plan_warnings, slots_by_day
from amaya_site.console.access import is_owner, only_visible_user, page_url, refuse_if_suspended, viewed_user
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page
from amaya_site.console.site import site
from schedule_app.reminders.selectors import reminders_awaiting_answer, reminders_in_trouble
from schedule_app.rings.selectors import faulty_tasks
from tasks_app.models import Task, TaskStatus
from tasks_app.outcomes import overdue_occurrences
from tasks_app.selectors import overdue_tasks
from tasks_app.services.timing import YEARS

OVERDUE_SHOWN = 8
WEEK = timedelta(days=7)


@site.page
class OverviewPage(Page):
    route, name, title = "", "overview", _("Overview")
    menu = Menu(Section.PLANS, 10, "dashboard")
    template_name = "admin/agent_app/overview.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """With no user in the address, this is the front page."""
        if viewed_user(request):
            return super().dispatch(request, *args, **kwargs)
        user = only_visible_user(request)
        if user and not (is_owner(request) and reading_of(user).damage):
            return redirect(page_url(user))
        if not is_owner(request):
            refuse_if_suspended(request)
            raise PermissionDenied
        return StatusPage.as_view()(request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        now, today, first = timezone.now(), timezone.localdate(), self._first_day()
        week, overdue = slots_by_day(start=first, days=WEEK.days), overdue_tasks(now=now)
        shown = list(overdue[:OVERDUE_SHOWN])
        owed = overdue_occurrences([task for task in shown if task.is_series], now=now)
        gauges = service_gauges(now) if is_owner(self.request) else []
        return super().get_context_data(
            now=now,
            today=today,
            todays_slots=(week if today in week else slots_by_day(start=today, days=1))[today],
            week=week,
            days=days_with_free_time(week, now),
            plan_warnings=plan_warnings(now) if max(week) >= today else [],
            earlier=first - WEEK,
            later=first + WEEK,
            overdue=[(task, owed[task.pk][0].at if task.pk in owed else task.due) for task in shown],
            faulty=faulty_tasks()[:OVERDUE_SHOWN],
            counts={
                "open": Task.objects.filter(status=TaskStatus.TODO).count(),
                "overdue": overdue.count(),
                "waiting": reminders_awaiting_answer().count(),
                "undelivered": reminders_in_trouble().count(),
            },
            charts=[charts.outcome_chart(now), charts.lateness_chart(now), charts.token_chart(now)],
            chart_days=charts.DAYS,
            alarms=[gauge for gauge in gauges if gauge.tone == "red"],
            status_url=page_url(None, StatusPage.name),
            **context,
        )

    def _first_day(self) -> date:
        """The Monday of the week asked for, or else of this one."""
        try:
            day = date.fromisoformat(self.request.GET.get("week", ""))
        except ValueError:
            day = timezone.localdate()
        day = day if day.year in YEARS else timezone.localdate()
        return day - timedelta(days=day.weekday())
