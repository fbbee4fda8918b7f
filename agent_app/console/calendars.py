"""Other calendars that Amaya mirrors, and the feed that the user's own calendar app reads."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from agent_app.transfer import feed, subscriptions
from agent_app.transfer.models import Subscription
from amaya_site.console.access import require_owner, url_prefix
from amaya_site.console.display import Words
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, Page, in_users_language
from amaya_site.console.site import site
from amaya_site.errors import AmayaError


class SubscriptionForm(forms.Form):
    url = forms.CharField(
        label=_("Calendar address"), widget=UnfoldAdminTextInputWidget({"placeholder": "https://…/basic.ics"})
    )
    name = forms.CharField(label=_("Name"), required=False, widget=UnfoldAdminTextInputWidget)
    has_reminders = forms.BooleanField(
        label=_("Remind of its events"), required=False, widget=UnfoldBooleanSwitchWidget
    )


@site.page
class CalendarsPage(FormPage):
    route, name, title = "calendars/", "calendars", _("Calendars")
    menu = Menu(Section.ACCOUNT, 20, "calendar_month")
    form_class = SubscriptionForm
    template_name = "admin/transfer/calendars.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        with url_prefix(None):
            feed_url = feed.feed_url()
        statuses = [(one, subscriptions.subscription_status(one)) for one in Subscription.objects.all()]
        return super().get_context_data(feed_url=feed_url, statuses=statuses, **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        require_owner(self.request)  # It makes the server fetch an address.
        subscriptions.subscription_add(now=timezone.now(), **form.cleaned_data)
        return self.done(_("Subscribed. Its events arrive in a moment."))


_FEED_BUTTONS: dict[str, Callable[..., object]] = {"renew": feed.feed_renew, "revoke": feed.feed_revoke}
_SUBSCRIPTION_BUTTONS: dict[str, Callable[..., object]] = {
    "refresh": subscriptions.subscription_refresh_soon,
    "remove": subscriptions.subscription_remove,
}


@site.page
class CalendarButton(Page):
    route, name = "calendars/<slug:button>/", "calendar_button"
    title = _("Calendars")
    http_method_names = ["post"]

    def post(self, request: HttpRequest, button: str) -> HttpResponse:
        if question := self.ask_first(self._warning(button), back="admin:calendars"):
            return question
        try:
            with in_users_language(request):
                self._press(button)
            messages.success(request, _("Saved."))
        except AmayaError as refusal:
            messages.warning(request, str(refusal))
        return redirect("admin:calendars")

    def _warning(self, button: str) -> Words:
        if button in _FEED_BUTTONS and feed.feed_url():
            return _("The present address stops working, and every calendar app that uses it stops updating.")
        if button != "remove":
            return ""
        require_owner(self.request)
        if not (subscription := Subscription.objects.filter(pk=self.request.POST.get("subscription", "")).first()):
            return ""
        return _(
            "“%(name)s” goes, with the events that it brought (%(count)d) and their reminders. "
            "Those that you had uploaded before stay. Subscribing again brings its events back."
        ) % {"name": subscription.name or subscription.host, "count": subscriptions.tasks_brought(subscription).count()}

    def _press(self, button: str) -> None:
        if button in _FEED_BUTTONS:
            _FEED_BUTTONS[button](now=timezone.now())
        elif button in _SUBSCRIPTION_BUTTONS:
            require_owner(self.request)
            subscription = subscriptions.subscription_get(self.request.POST.get("subscription", ""))
            _SUBSCRIPTION_BUTTONS[button](subscription=subscription, now=timezone.now())
        else:
            raise Http404
