"""A user's own settings."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from agent_app.actions.settings import settings_apply
from agent_app.toolkit.action import Action
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.console.fields import ClockInput
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, in_users_language
from amaya_site.console.site import site

_SETTINGS = {
    _("About you"): ["name", "email", "timezone", "city", "country"],
    _("How Amaya talks"): ["language", "language_is_fixed", "language_style"],
    _("Your hours"): ["default_hour", "day_start", "day_end", "dnd_start", "dnd_end"],
    _("When Amaya writes first"): ["morning_time", "follow_up_time", "nudge_time", "evening_time"],
}


class SettingsForm(forms.ModelForm):
    class Meta:
        model = User
        fields = [name for names in _SETTINGS.values() for name in names]
        widgets = {
            **dict.fromkeys(fields, UnfoldAdminTextInputWidget),
            **dict.fromkeys(["language", "language_style"], UnfoldAdminSelectWidget),
            **dict.fromkeys(["day_start", "day_end", "dnd_start", "dnd_end"], ClockInput),
            "language_is_fixed": UnfoldBooleanSwitchWidget,
        }
        help_texts = {
            "email": _("Where an unanswered reminder goes next."),
            "default_hour": _("The hour meant by a date with no time, from 0 to 23."),
            "dnd_end": _("Do-not-disturb never holds back a reminder."),
            "morning_time": _("Use a time such as 08:30, or auto, or off."),
        }

    def clean_timezone(self) -> str:
        return find_zone(self.cleaned_data["timezone"]) or self.cleaned_data["timezone"]

    def clean_country(self) -> str:
        return self.cleaned_data["country"].upper()


@site.page
class SettingsPage(FormPage):
    route, name, title = "settings/", "settings", _("Settings")
    menu = Menu(Section.ACCOUNT, 10, "tune")
    form_class = SettingsForm
    template_name = "admin/accounts/settings.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        # A copy, because a form writes on its instance even what it then refuses.
        return super().get_form_kwargs() | {"instance": User.objects.get(pk=current_user().pk)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        groups = [(title, [context["form"][name] for name in names]) for title, names in _SETTINGS.items()]
        return context | {"groups": groups}

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        with in_users_language(self.request):
            settings_apply(Action(timezone.now()), {name: form.cleaned_data[name] for name in form.changed_data})
        return self.done(_("Saved."))
