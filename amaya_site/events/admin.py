from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.models import User
from amaya_site.console.display import NOTHING, moment, verbatim, with_note
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site
from amaya_site.events.causes import cause_in_words
from amaya_site.events.models import Event
from amaya_site.events.words import actor_in_words, type_in_words
from amaya_site.text import shorten


class InWordsFilter(admin.AllValuesFieldListFilter):
    def choices(self, changelist: Any) -> Iterator[Any]:
        in_words = type_in_words if self.field_path == "event_type" else actor_in_words
        for choice in super().choices(changelist):
            yield {**choice, "display": in_words(str(choice["display"]))}


@admin.register(Event, site=site)
class EventAdmin(ReadOnlyAdmin):
    menu, menu_title = Menu(Section.ASSISTANT, 70, "history"), _("Event log")
    list_display = ["when", "what", "about", "where"]
    list_filter = [("event_type", InWordsFilter), ("node", InWordsFilter)]
    search_fields = ["event_type", "=subject_id", "payload__title"]
    ordering = ["-at_utc", "-event_id"]
    fields = ["when", "what", "about", "where", "details"]

    @admin.display(description=_("time"), ordering="at_utc")
    def when(self, event: Event) -> str:
        return moment(event.at_utc)

    @admin.display(description=_("what happened"), ordering="event_type")
    def what(self, event: Event) -> str:
        return type_in_words(event.event_type)

    @admin.display(description=_("where"), ordering="node")
    def where(self, event: Event) -> str:
        return actor_in_words(event.node)

    @admin.display(description=_("subject"))
    def about(self, event: Event) -> str:
        name = event.payload.get("title") or event.payload.get("name") or event.payload.get("host")
        if event.event_type == "settings_changed":
            labels = {field.name: field.verbose_name for field in User._meta.concrete_fields}
            name = ", ".join(str(labels.get(setting, setting)) for setting in event.payload["settings"])
        return with_note(shorten(str(name or NOTHING), 80), cause_in_words(event.payload.get("error", "")))

    @admin.display(description=_("details"))
    def details(self, event: Event) -> str:
        return verbatim({"subject_id": event.subject_id, **event.payload})
