"""The admin's pages for the event log."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from agent_app.console.event_details import event_details, field_names
from agent_app.llm.usage import purpose_in_words
from agent_app.memory.models import Fact
from agent_app.projects.models import Project
from amaya_site.accounts.models import User
from amaya_site.console.display import NOTHING, moment, row_link, with_note
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site
from amaya_site.events.failure_causes import cause_in_words
from amaya_site.events.models import Event
from amaya_site.events.words import actor_in_words, type_in_words
from amaya_site.text import shorten
from schedule_app.models import ScheduleItem
from tasks_app.models import Task, TaskGroup, TaskList

_SUBJECTS = (Task, ScheduleItem, TaskList, TaskGroup, Project, Fact)


class InWordsFilter(admin.AllValuesFieldListFilter):
    def choices(self, changelist: Any) -> Iterator[Any]:
        in_words = {"event_type": type_in_words, "purpose": purpose_in_words}.get(self.field_path, actor_in_words)
        for choice in super().choices(changelist):
            yield {**choice, "display": in_words(str(choice["display"]))}


@admin.register(Event, site=site)
class EventAdmin(ReadOnlyAdmin):
    menu, menu_title = Menu(Section.ASSISTANT, 70, "history"), _("Event log")
    list_display = ["when", "what", "about", "where"]
    list_filter = [("event_type", InWordsFilter), ("node", InWordsFilter)]
    search_fields = ["event_type", "=subject_id", "payload__title"]
    ordering = ["-at_utc", "-event_id"]
    fields = ["when", "what", "about", "where", "details", "page"]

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
            name = field_names(User, event.payload["settings"])
        return with_note(shorten(str(name or NOTHING), 80), cause_in_words(event.payload.get("error", "")))

    @admin.display(description=_("details"))
    def details(self, event: Event) -> str:
        lines = format_html_join("", "<dt>{}</dt><dd>{}</dd>", event_details(event))
        return format_html('<dl class="am-details">{}</dl>', lines) if lines else NOTHING

    @admin.display(description=_("Its page"))
    def page(self, event: Event) -> str:
        rows = (model._base_manager.filter(pk=event.subject_id).first() for model in _SUBJECTS)
        return row_link(next(filter(None, rows), None))
