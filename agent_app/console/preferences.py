"""A user's own settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from agent_app.actions.settings import settings_apply, zone_warnings
from agent_app.console.times import ClockField, GreetingTimeField
from agent_app.toolkit.action import Action
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.console.access import is_owner
from amaya_site.console.fields import HoursField
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, in_users_language
from amaya_site.console.site import site
from amaya_site.errors import InvalidInput
from schedule_app.channels.sender import all_senders
from schedule_app.reminders import channel_checks
from schedule_app.reminders.steps import OWN_STEPS, ladder_lines, read_steps
from tasks_app.phrases.zones import zone_of_place
from tasks_app.workdays import holidays_in

_LADDER = _("When you do not answer")
_SETTINGS = {
    _("About you"): ["name", "email", "timezone", "city", "country"],
    _("How Amaya talks"): ["language", "language_is_fixed", "language_style"],
    _("Your hours"): ["default_hour", "dnd_start", "dnd_end"],
    _("When you work"): ["day_start", "day_end", "work_hours", "max_planned_minutes", "event_buffer_minutes"],
    _("When Amaya writes first"): ["morning_time", "follow_up_time", "nudge_time", "evening_time"],
    _LADDER: ["ladder", "ladder_high", "ladder_medium", "ladder_low", "push"],
}
_CLOCKS: dict[str, type[forms.Field]] = {
    **dict.fromkeys(["day_start", "day_end", "dnd_start", "dnd_end"], ClockField),
    **dict.fromkeys(["morning_time", "follow_up_time", "nudge_time", "evening_time"], GreetingTimeField),
}


class SettingsForm(forms.ModelForm):
    work_hours = HoursField(
        label=_("Work hours"), required=False, help_text=_("These replace the planning hours. A day left out is off.")
    )

    class Meta:
        model = User
        fields = [name for names in _SETTINGS.values() for name in names]
        widgets = {
            **dict.fromkeys(set(fields) - _CLOCKS.keys(), UnfoldAdminTextInputWidget),
            **dict.fromkeys(["language", "language_style", "ladder"], UnfoldAdminSelectWidget),
            **dict.fromkeys(["language_is_fixed", "push"], UnfoldBooleanSwitchWidget),
        }
        field_classes = _CLOCKS
        help_texts = {
            "email": _("Where an unanswered reminder goes next."),
            "country": _("For holidays and working days, such as CN, US or GB-SCT for Scotland."),
            "default_hour": _("The hour meant by a date with no time, from 0 to 23."),
            "dnd_end": _("Do-not-disturb never holds back a reminder."),
            "morning_time": _("Use a time such as 08:30, or auto, or off."),
            "ladder_high": _("Write each step as minutes and channels, like this: 0 chat, 5 chat+email, 3 push x3"),
            "push": _("Amaya sends the steps for your phone to your chat."),
        }

    def __init__(self, *args: Any, by_owner: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.by_owner = by_owner
        self.fields["ladder"].required = self.fields["event_buffer_minutes"].required = False
        self.fields["ladder"].help_text = format_html_join("", "{}<br>", ((line,) for line in ladder_lines()))
        self.senders = {
            f"address_{name}": sender
            for name, sender in all_senders().items()
            if sender.address_label and sender.is_installed() and (by_owner or not sender.owner_only)
        }
        for name, sender in self.senders.items():  # An address is a secret, so it is never shown again.
            hint = _("One is saved. Enter another to replace it, or a dash to remove it.") if sender.address else ""
            self.fields[name] = forms.CharField(
                label=sender.address_label, help_text=hint, required=False, widget=UnfoldAdminTextInputWidget
            )

    def clean(self) -> dict[str, Any] | None:
        for name, sender in self.senders.items():
            try:
                if (address := self.cleaned_data.get(name)) and address != "-":
                    channel_checks.address_clean(sender, address, by_owner=self.by_owner)
            except InvalidInput as error:
                self.add_error(name, str(error))
        for name in OWN_STEPS.values():
            try:
                if name in self.changed_data and (steps := self.cleaned_data.get(name)):
                    read_steps(steps)
            except InvalidInput as error:
                self.add_error(name, str(error))
        for name, other in (("dnd_start", "dnd_end"), ("dnd_end", "dnd_start")):
            if not self.has_error(name) and self.cleaned_data.get(other) and not self.cleaned_data.get(name):
                self.add_error(name, _("Quiet hours need both a start and an end."))
        return super().clean()

    def clean_ladder(self) -> str:
        return self.cleaned_data["ladder"] or self.instance.ladder

    def clean_event_buffer_minutes(self) -> int:
        return self.cleaned_data["event_buffer_minutes"] or 0

    def clean_timezone(self) -> str:
        text = self.cleaned_data["timezone"]
        place = zone_of_place(text.lower())
        return find_zone(text) or (place.key if place else text)

    def clean_country(self) -> str:
        code = self.cleaned_data["country"].upper()
        if code and "country" in self.changed_data:
            try:
                holidays_in(code, timezone.localdate().year)
            except InvalidInput as error:
                raise forms.ValidationError(str(error)) from None
        return code


@site.page
class SettingsPage(FormPage):
    route, name, title = "settings/", "settings", _("Settings")
    menu = Menu(Section.ACCOUNT, 10, "tune")
    form_class = SettingsForm
    shows_stored_values = True
    template_name = "admin/accounts/settings.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        # A copy, because a form writes on its instance even what it then refuses.
        return super().get_form_kwargs() | {
            "instance": User.objects.get(pk=current_user().pk),
            "by_owner": is_owner(self.request),
        }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        form = context["form"]
        # A lazy title hashes by the active language, so it cannot be looked up.
        named = [(title, [*names, *form.senders] if title is _LADDER else names) for title, names in _SETTINGS.items()]
        groups = [(title, [form[name] for name in names]) for title, names in named]
        return context | {"groups": groups}

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        assert isinstance(form, SettingsForm)
        now, changes = timezone.now(), {name: form.cleaned_data[name] for name in form.changed_data}
        warnings = zone_warnings(form.cleaned_data["timezone"], now)
        with in_users_language(self.request):
            for name, sender in form.senders.items():
                if address := changes.pop(name, ""):
                    channel_checks.address_set(
                        sender, "" if address == "-" else address, by_owner=form.by_owner, now=now
                    )
            settings_apply(Action(now), changes)
        for warning in warnings:
            messages.warning(self.request, warning)
        return self.done(_("Saved."))
