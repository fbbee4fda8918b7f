"""The admin's pages for facts, summaries, highlights and nightly tidyings."""

from datetime import datetime

from django.contrib import admin, messages
from django.db.models import QuerySet, TextField
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from agent_app.memory.actions import editing
from agent_app.memory.actions.forgetting import forget_with_receipt
from agent_app.memory.models import PERSONAL, Fact, Highlight, Summary, Tidying
from agent_app.memory.tidying import tidying_undo
from agent_app.toolkit.action import Action
from amaya_site.console.display import NOTHING, badge, moment, row_name, verbatim, with_note
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site
from schedule_app.channels.markup import plain_text


def _holds(fact: Fact) -> bool:
    return fact.valid_until_utc is None or fact.valid_until_utc > timezone.now()


class _RememberedAdmin(ServiceAdmin):
    search_fields = ["text"]
    formfield_overrides = {TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 3})}}


@admin.register(Fact, site=site)
class FactAdmin(_RememberedAdmin):
    menu = Menu(Section.ASSISTANT, 30, "psychology")
    list_display = ["fact", "standing", "since"]
    list_filter = ["is_standing"]
    search_fields = ["text", "subject", "relation", "value"]
    ordering = ["-created_at_utc"]
    fields = ["text", "subject", "relation", "value", "is_standing"]
    delete_confirmation_template = delete_selected_confirmation_template = "admin/memory/confirm_forgetting.html"
    deletion_note = _(
        "Amaya forgets the fact, and no longer reads the exchange that it came from. Other notes stay unless you "
        "remove them next. You can undo this for a day. To keep it as something that was once true, end it instead."
    )
    operations = [
        Operation(
            "retire",
            _("No longer true"),
            lambda fact, now: editing.retire(Action(now), fact, at=now),
            _holds,
            "event_busy",
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Fact]:
        return super().get_queryset(request).filter(scope=PERSONAL)

    @admin.display(description=_("fact"))
    def fact(self, fact: Fact) -> str:
        return with_note(row_name(fact), " → ".join(filter(None, (fact.subject, fact.relation, fact.value))))

    @admin.display(description=_("status"), ordering="valid_until_utc")
    def standing(self, fact: Fact) -> str:
        if not _holds(fact):
            return with_note(badge(_("No longer true"), "grey"), moment(fact.valid_until_utc))
        return badge(_("Always in view"), "violet") if fact.is_standing else badge(_("Holds"), "green")

    @admin.display(description=_("held from"), ordering="valid_from_utc")
    def since(self, fact: Fact) -> str:
        return moment(timezone.localdate(fact.valid_from_utc))

    def create(self, edit: Edit) -> Fact:
        return editing.remember(Action(edit.now), **edit.changes)

    def update(self, edit: Edit) -> None:
        if edit.changes:
            editing.correct(Action(edit.now), edit.row, edit.changes)

    def remove(self, rows: list[Fact], now: datetime) -> None:
        for fact in rows:
            if Fact.objects.filter(pk=fact.pk).exists():  # Forgetting one also forgets its copies.
                forget_with_receipt(Action(now), fact)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        super().delete_queryset(request, queryset)
        offer = _("Undo, or see which notes may still hold it")
        messages.warning(request, format_html('<a href="{}"><u>{}</u></a>', reverse("admin:forgotten"), offer))


class _WrittenByModelAdmin(_RememberedAdmin):
    """The model writes these. A person may correct or delete them."""

    list_display = ["words", "when"]
    ordering = ["-at_utc"]
    fields = ["text"]

    @admin.display(description=_("text"))
    def words(self, row: Summary | Highlight) -> str:
        return with_note(row_name(row), row.reason if isinstance(row, Highlight) else ", ".join(row.tags))

    @admin.display(description=_("time"), ordering="at_utc")
    def when(self, row: Summary | Highlight) -> str:
        return moment(row.at_utc)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def update(self, edit: Edit) -> None:
        if edit.changes:
            editing.correct_text(Action(edit.now), edit.row, edit.changes["text"])


@admin.register(Summary, site=site)
class SummaryAdmin(_WrittenByModelAdmin):
    menu = Menu(Section.ASSISTANT, 40, "summarize")

    def remove(self, rows: list[Summary], now: datetime) -> None:
        for summary in rows:
            editing.delete_summary(Action(now), summary)


@admin.register(Highlight, site=site)
class HighlightAdmin(_WrittenByModelAdmin):
    menu = Menu(Section.ASSISTANT, 45, "star")

    def remove(self, rows: list[Highlight], now: datetime) -> None:
        for highlight in rows:
            editing.unmark_important(Action(now), highlight.subject_id)


@admin.register(Tidying, site=site)
class TidyingAdmin(ReadOnlyAdmin):
    menu = Menu(Section.ASSISTANT, 50, "mop")
    list_display = fields = ["when", "changes", "undone_at_utc"]
    ordering = ["-at_utc"]
    operations = [
        Operation(
            "undo",
            _("Take it back"),
            lambda tidying, now: tidying_undo(tidying=tidying, now=now),
            lambda tidying: bool(tidying.change) and not tidying.undone_at_utc,
            "undo",
            tells_outcome=True,
        )
    ]

    @admin.display(description=_("time"), ordering="at_utc")
    def when(self, tidying: Tidying) -> str:
        return moment(tidying.at_utc)

    @admin.display(description=_("changes"))
    def changes(self, tidying: Tidying) -> str:
        return verbatim(plain_text(tidying.html) or NOTHING)
