from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from amaya_site.console.display import moment, verbatim, with_note
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site
from amaya_site.events.models import Event
from amaya_site.text import shorten


@admin.register(Event, site=site)
class EventAdmin(ReadOnlyAdmin):
    menu, menu_title = Menu(Section.ASSISTANT, 70, "history"), _("Event log")
    list_display = ["when", "event_type", "about", "node"]
    list_filter = ["event_type", "node"]
    search_fields = ["event_type", "=subject_id", "payload__title"]
    ordering = ["-at_utc", "-event_id"]
    fields = ["when", "event_type", "node", "subject_id", "details"]

    @admin.display(description=_("time"), ordering="at_utc")
    def when(self, event: Event) -> str:
        return moment(event.at_utc)

    @admin.display(description=_("subject"))
    def about(self, event: Event) -> str:
        name = event.payload.get("title") or event.payload.get("name") or event.subject_id
        return with_note(shorten(str(name), 80), event.payload.get("error", ""))

    @admin.display(description=_("details"))
    def details(self, event: Event) -> str:
        return verbatim(event.payload)
