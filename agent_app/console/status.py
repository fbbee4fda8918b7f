"""The owner's front page: how each part of Amaya is doing, and the users."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.db import DatabaseError
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _

from agent_app.llm import gateway
from amaya_site import health
from amaya_site.accounts.admin.users import standing_badge
from amaya_site.accounts.databases import file_version
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope
from amaya_site.console.access import page_url
from amaya_site.console.display import Tone, Words
from amaya_site.console.liveness import vital_signs
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page
from amaya_site.console.site import site
from amaya_site.events.failure_causes import cause_in_words
from amaya_site.jobs.registry import Queue
from amaya_site.jobs.status import jobs_waiting
from schedule_app.reminders.selectors import reminders_in_trouble, reminders_open
from schedule_app.rings.selectors import faulty_tasks

USERS_PER_PAGE = 50


@dataclass(frozen=True)
class Gauge:
    name: Words
    tone: Tone
    state: Words
    detail: Words = ""


@dataclass(frozen=True)
class Reading:
    """What one user's file says, or why it says nothing."""

    open_reminders: int = 0
    undelivered: int = 0
    damage: str = ""
    faulty: int = 0  # Tasks that cannot be expanded.

    @property
    def is_sound(self) -> bool:
        return not (self.damage or self.undelivered or self.faulty)


def service_gauges(now: datetime) -> list[Gauge]:
    signs, waiting = vital_signs(now), jobs_waiting()
    polling = _gauge(_("Telegram"), "polling", now, missing="" if settings.TELEGRAM_BOT_TOKEN else "TELEGRAM_BOT_TOKEN")
    if not signs.get("polling", True) and polling.tone != "red":
        polling = Gauge(polling.name, "red", _("Stalled"), polling.detail)
    backlog = _("Waiting: %(reminders)d for reminders, %(slow)d slow") % {
        queue.value: waiting[queue] for queue in Queue
    }
    return [
        polling,
        Gauge(_("Queues"), *(("green", _("Working")) if signs["queue"] else ("red", _("Stalled"))), backlog),
        _gauge(_("Model"), "model", now, missing="" if gateway.model_is_configured() else "OPENAI_API_KEY"),
        _gauge(_("Email"), "email", now, missing="" if settings.EMAIL_HOST else "EMAIL_URL"),
    ]


def _gauge(name: Words, part: health.Part, now: datetime, *, missing: str) -> Gauge:
    if missing:
        return Gauge(name, "grey", _("Not set up"), _("Set %(setting)s in .env") % {"setting": missing})
    if (report := health.latest(part)) is None:
        return Gauge(name, "grey", _("Not used yet"))
    is_fresh = (now - report.at).total_seconds() < 60
    ago = _("Just now") if is_fresh else _("%(duration)s ago") % {"duration": timesince(report.at, now, depth=1)}
    if report.ok:
        return Gauge(name, "green", _("Working"), ago)
    return Gauge(name, "red", _("Failing"), f"{ago} · {cause_in_words(report.detail)}")


def reading_of(user: User) -> Reading:
    try:
        return _read(user, tuple(file_version(user.pk)))
    except (DatabaseError, OSError) as error:
        return Reading(damage=str(error))


@lru_cache(maxsize=5000)
def _read(user: User, version: object) -> Reading:
    """`version` is only part of the cache's key, so that a thousand unchanged files are not opened again."""
    with user_scope(user):
        return Reading(reminders_open().count(), reminders_in_trouble().count(), faulty=faulty_tasks().count())


def _delivery_gauge(readings: list[Reading]) -> Gauge:
    undelivered = sum(reading.undelivered for reading in readings)
    damaged = sum(bool(reading.damage) for reading in readings)
    detail = _("Unreadable user files: %(count)d") % {"count": damaged} if damaged else ""
    if faulty := sum(reading.faulty for reading in readings):
        detail = f"{_('Tasks that cannot ring')}: {faulty} {detail}".strip()
    if undelivered:
        return Gauge(_("Deliveries"), "red", _("%(count)d not delivered") % {"count": undelivered}, detail)
    if damaged or faulty:
        return Gauge(_("Deliveries"), "red", _("Failing"), detail)
    return Gauge(_("Deliveries"), "green", _("None failed"))


@site.page
class StatusPage(Page):
    route, name, title = "status/", "status", _("Health")
    menu = Menu(Section.INSTALLATION, 10, "monitor_heart")
    needs_user, owner_only = False, True
    template_name = "admin/agent_app/status.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        readings = {user: reading_of(user) for user in User.objects.all()}
        trouble_first = sorted(readings, key=lambda user: readings[user].is_sound)
        page = Paginator(trouble_first, USERS_PER_PAGE).get_page(self.request.GET.get("page"))
        return super().get_context_data(
            gauges=[*service_gauges(timezone.now()), _delivery_gauge(list(readings.values()))],
            users=[(user, page_url(user), standing_badge(user), readings[user]) for user in page],
            page=page,
            **context,
        )
