"""The admin's pages for deliveries."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from amaya_site.console.display import NOTHING, Tone, badge, moment, row_link, with_note
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site
from amaya_site.events.failure_causes import cause_in_words
from schedule_app.models import Delivery

_TONES: dict[str, Tone] = {Delivery.State.PENDING: "blue", Delivery.State.SENT: "green", Delivery.State.FAILED: "red"}


@admin.register(Delivery, site=site)
class DeliveryAdmin(ReadOnlyAdmin):
    menu = Menu(Section.PLANS, 35, "send")
    list_display = fields = ["reminder", "created", "channel", "outcome", "attempts", "lateness"]
    list_display_links = None
    list_filter = ["state", "channel"]
    list_select_related = ["item"]
    search_fields = ["item__title", "last_error"]
    ordering = ["-pk"]

    @admin.display(description=_("reminder"))
    def reminder(self, delivery: Delivery) -> str:
        return row_link(delivery.item)

    @admin.display(description=_("time"), ordering="created_at_utc")
    def created(self, delivery: Delivery) -> str:
        return moment(delivery.created_at_utc)

    @admin.display(description=_("state"), ordering="state")
    def outcome(self, delivery: Delivery) -> str:
        state = badge(delivery.get_state_display(), _TONES.get(delivery.state, "grey"))
        return with_note(state, cause_in_words(delivery.last_error))

    @admin.display(description=_("seconds late"), ordering="late_by_seconds")
    def lateness(self, delivery: Delivery) -> str:
        return NOTHING if delivery.late_by_seconds is None else f"{delivery.late_by_seconds:.1f}"
