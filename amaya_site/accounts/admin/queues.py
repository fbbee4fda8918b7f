"""django-q2's tables, read-only: one malformed row would block every schedule."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from django_q.models import OrmQ, Schedule

from amaya_site.accounts.models import User
from amaya_site.console.display import row_name
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site

_JOBS = {
    "day_scan": _("Working out the next rings"),
    "reminders": _("Sending reminders"),
    "email": _("Sending email"),
    "outbox": _("Sending messages"),
    "contacts": _("Telling contacts"),
    "contact_email": _("Emailing contacts"),
    "prune_answered_calls": _("Clearing old API answers"),
    "prune": _("Clearing old records"),
    "prune_installation": _("Clearing the installation's old records"),
    "pause_notices": _("Notices about pauses"),
    "plan_repair": _("Adjusting the plan"),
    "proactive": _("Deciding whether to write first"),
    "briefing": _("Greetings and reviews"),
    "miss_redraw": _("Updating messages about missed reminders"),
    "routines": _("Checking stock and habits"),
    "trips": _("Changing zone for a trip"),
    "wording": _("Wording reminders"),
    "compaction": _("Summarising the conversation"),
    "tidying": _("Tidying memory"),
    "embedding": _("Indexing memory"),
    "forgetting": _("Erasing what was forgotten"),
    "projects": _("Projects"),
    "parcels": _("Import and export"),
    "calendars": _("Refreshing calendars"),
    "caldav": _("Syncing CalDAV"),
    "snapshot": _("Backing up"),
    "pulse": _("Checking the queue"),
    "heartbeat": _("Reporting to the monitor"),
}


def _job_in_words(name: str) -> str:
    """A push service's job has the service's name."""
    return str(_JOBS.get(name, name))


def _user_name(user_id: str) -> str:
    user = User.objects.filter(pk=user_id).first()
    return row_name(user) if user else user_id


@admin.register(Schedule, site=site)
class WakeUpAdmin(ReadOnlyAdmin):
    menu, menu_title = Menu(Section.INSTALLATION, 40, "alarm"), _("Wake-ups")
    needs_user, owner_only = False, True
    list_display = fields = ["job", "user_id", "due"]
    list_display_links = None
    search_fields = ["name"]
    ordering = ["next_run"]

    @admin.display(description=_("job"), ordering="name")
    def job(self, wake_up: Schedule) -> str:
        return _job_in_words((wake_up.name or "").partition(":")[0])

    @admin.display(description=_("user"))
    def user_id(self, wake_up: Schedule) -> str:
        return _user_name((wake_up.name or "").partition(":")[2])

    @admin.display(description=_("time"), ordering="next_run")
    def due(self, wake_up: Schedule) -> str:
        return f"{wake_up.next_run:%Y-%m-%d %H:%M:%S %Z}" if wake_up.next_run else ""


@admin.register(OrmQ, site=site)
class QueuedJobAdmin(ReadOnlyAdmin):
    menu, menu_title = Menu(Section.INSTALLATION, 50, "pending_actions"), _("Queued jobs")
    needs_user, owner_only = False, True
    list_display = fields = ["job", "key"]
    list_display_links = None
    ordering = ["pk"]

    @admin.display(description=_("job"))
    def job(self, queued: OrmQ) -> str:
        name, user_id, *_rest = *map(str, queued.args() or ()), "", ""
        return f"{_job_in_words(name)} {_user_name(user_id)}".strip()
