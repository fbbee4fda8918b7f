"""django-q2's tables, read-only: one malformed row would block every schedule."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from django_q.models import OrmQ, Schedule

from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site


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
        return (wake_up.name or "").partition(":")[0]

    @admin.display(description=_("user"))
    def user_id(self, wake_up: Schedule) -> str:
        return (wake_up.name or "").partition(":")[2]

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
        return " ".join(map(str, queued.args() or ()))
