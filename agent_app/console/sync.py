"""CalDAV accounts, and which list each of their calendars is synced with."""

from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync import calendars
from amaya_site.console.menu import Menu, Section
from amaya_site.console.merging import Merge, marking, opened_as
from amaya_site.console.pages import FormPage, in_users_language
from amaya_site.console.site import site
from amaya_site.errors import AmayaError
from tasks_app.models import MAX_NAME_CHARS, TaskList


class AccountForm(forms.Form):
    url = forms.CharField(
        label=_("Server address"),
        help_text=_(
            "A server on a private network works only for the owner's own account. Others need its public address."
        ),
        widget=UnfoldAdminTextInputWidget({"placeholder": "https://…"}),
    )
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
    menu: ClassVar[Menu | None] = Menu(Section.ACCOUNT, 21, "sync")
    form_class = AccountForm
    template_name = "admin/transfer/caldav.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        refused, rows = context.pop("refused", {}), []
        for calendar in SyncedCalendar.objects.all():
            form = refused.get(calendar.pk) or _mapping_form(calendar)
            rows.append((calendar.pk, calendars.calendar_status(calendar), form, opened_as(form)))
        return super().get_context_data(rows=rows, lists=TaskList.objects.all(), **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        from agent_app.transfer.sync.accounts import account_add

        account_add(now=timezone.now(), **form.cleaned_data)
        return self.done(_("Connected. Choose what to sync from each calendar."))


def _mapping_form(calendar: SyncedCalendar, posted: QueryDict | None = None) -> MappingForm:
    task_list = calendars.list_of(calendar)
    initial = {"mode": calendar.mode, "list_name": task_list.label if task_list else calendar.name}
    stored = MappingForm(initial=initial, auto_id=f"{calendar.pk}_%s")
    if posted is None:
        return stored
    merge = Merge(posted, stored)
    return marking(MappingForm, merge.conflicts)(merge.data, initial=initial, auto_id=stored.auto_id)


@site.page
class SyncButton(SyncPage):
    route, name = "caldav/<slug:button>/", "caldav_button"
    menu = None
    http_method_names = ["post"]

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            calendar = calendars.calendar_get(request.POST.get("calendar", ""))
            if kwargs["button"] == "remove":
                return self._remove(calendar)
            if kwargs["button"] in ("map", "sync"):
                return self._save_and_sync(calendar, is_save=kwargs["button"] == "map")
        except AmayaError as refusal:
            messages.warning(request, str(refusal))
            return redirect("admin:caldav")
        raise Http404

    def _remove(self, calendar: SyncedCalendar) -> HttpResponse:
        warning = _("“%(name)s” is no longer synced. Its password is forgotten, and its tasks stay.")
        if question := self.ask_first(warning % {"name": calendar.name}, back="admin:caldav"):
            return question
        with in_users_language(self.request):
            calendars.calendar_remove(calendar=calendar, now=timezone.now())
        messages.success(self.request, _("Disconnected."))
        return redirect("admin:caldav")

    def _save_and_sync(self, calendar: SyncedCalendar, *, is_save: bool) -> HttpResponse:
        """Save and Sync now send one form, and neither may pass over what it shows."""
        form, now = _mapping_form(calendar, self.request.POST), timezone.now()
        if not form.is_valid():
            return self.render_to_response(self.get_context_data(form=AccountForm(), refused={calendar.pk: form}))
        with in_users_language(self.request):
            if is_save or form.has_changed():
                calendars.calendar_map(calendar=calendar, now=now, **form.cleaned_data)
            else:
                calendars.sync_soon(calendar=calendar, now=now)
        if calendar.mode:
            messages.success(self.request, _("Saved. It syncs in a moment."))
        else:
            messages.warning(self.request, _("This calendar is not synced. To sync it, choose what is synced."))
        return redirect("admin:caldav")
