"""The admin's list of calls to a model, with what each cost."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from agent_app.console.events import InWordsFilter
from agent_app.llm.usage import purpose_in_words
from agent_app.models import ModelCall
from amaya_site.console.display import moment
from amaya_site.console.menu import Menu, Section
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.console.site import site


@admin.register(ModelCall, site=site)
class ModelCallAdmin(ReadOnlyAdmin):
    menu = Menu(Section.ASSISTANT, 80, "toll")
    list_display = fields = ["when", "used_for", "model_name", "input_tokens", "output_tokens", "duration_ms"]
    list_display_links = None
    list_filter = [("purpose", InWordsFilter), "model"]
    ordering = ["-at_utc"]

    @admin.display(description=_("time"), ordering="at_utc")
    def when(self, call: ModelCall) -> str:
        return moment(call.at_utc)

    @admin.display(description=_("purpose"), ordering="purpose")
    def used_for(self, call: ModelCall) -> str:
        return purpose_in_words(call.purpose)

    @admin.display(description=_("model"), ordering="model")
    def model_name(self, call: ModelCall) -> str:
        return call.model
