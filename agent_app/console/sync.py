"""CalDAV accounts, and which list each of their calendars is synced with."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync import calendars
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, Page, in_users_language
from amaya_site.console.site import site
from amaya_site.errors import AmayaError, InvalidInput
from tasks_app.models import MAX_NAME_CHARS, TaskList


class AccountForm(forms.Form):
    url = forms.CharField(label=_("Server address"), widget=UnfoldAdminTextInputWidget({"placeholder": "https://…"}))
    username = forms.CharField(label=_("User name on the server"), widget=UnfoldAdminTextInputWidget)
    password = forms.CharField(
        label=_("App password"), strip=False, widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"})
    )


class MappingForm(forms.Form):
    mode = forms.ChoiceField(
        label=_("What is synced"),
        required=False,
        choices=[("", _("not synced")), *SyncedCalendar.Mode.choices],
        widget=UnfoldAdminSelectWidget,
    )
    list_name = forms.CharField(
        label=_("List, new or existing"),
        required=False,
        max_length=MAX_NAME_CHARS,
        widget=UnfoldAdminTextInputWidget({"list": "task-lists"}),
    )


@site.page
@method_decorator(sensitive_post_parameters("password"), name="dispatch")
class SyncPage(FormPage):
    route, name, title = "caldav/", "caldav", "CalDAV"
    menu = Menu(Section.ACCOUNT, 21, "sync")
    form_class = AccountForm
    template_name = "admin/transfer/caldav.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        rows = [(one.pk, calendars.calendar_status(one), _mapping_form(one)) for one in SyncedCalendar.objects.all()]
        return super().get_context_data(rows=rows, lists=TaskList.objects.all(), **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        from agent_app.transfer.sync.accounts import account_add

        account_add(now=timezone.now(), **form.cleaned_data)
        return self.done(_("Connected. Choose what to sync from each calendar."))


def _mapping_form(calendar: SyncedCalendar) -> MappingForm:
    task_list = calendars.list_of(calendar)
    initial = {"mode": calendar.mode, "list_name": task_list.label if task_list else calendar.name}
    return MappingForm(initial=initial, auto_id=f"{calendar.pk}_%s")


@site.page
class SyncButton(Page):
    route, name = "caldav/<slug:button>/", "caldav_button"
    http_method_names = ["post"]

    def post(self, request: HttpRequest, button: str) -> HttpResponse:
        try:
            with in_users_language(request):
                self._press(button, calendars.calendar_get(request.POST.get("calendar", "")))
            messages.success(request, _("Saved."))
        except AmayaError as refusal:
            messages.warning(request, str(refusal))
        return redirect("admin:caldav")

    def _press(self, button: str, calendar: SyncedCalendar) -> None:
        now = timezone.now()
        if button == "sync":
            calendars.sync_soon(calendar=calendar, now=now)
        elif button == "remove":
            calendars.calendar_remove(calendar=calendar, now=now)
        elif button != "map":
            raise Http404
        elif (form := MappingForm(self.request.POST)).is_valid():
            calendars.calendar_map(calendar=calendar, now=now, **form.cleaned_data)
        else:
            raise InvalidInput(" ".join(str(error) for errors in form.errors.values() for error in errors))
