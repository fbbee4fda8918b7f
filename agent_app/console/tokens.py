"""The tokens with which the user's scripts call the HTTP API."""

from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from agent_app.actions.tokens import MOST_NAME_CHARS, token_create, token_revoke
from agent_app.models import ApiToken
from amaya_site.console.logins import public_root
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, Page
from amaya_site.console.site import site
from amaya_site.errors import NotFound


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MOST_NAME_CHARS, widget=UnfoldAdminTextInputWidget)
    is_read_only = forms.BooleanField(label=_("Read-only"), required=False, widget=UnfoldBooleanSwitchWidget)


@site.page
class TokensPage(FormPage):
    route, name, title = "tokens/", "tokens", _("API tokens")
    menu = Menu(Section.ACCOUNT, 27, "key")
    form_class = TokenForm
    template_name = "admin/agent_app/tokens.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(tokens=ApiToken.objects.all(), api_url=f"{public_root()}/api/v1", **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        """Shows the token in this very response, since a redirect would have to store it somewhere."""
        secret = token_create(now=timezone.now(), **form.cleaned_data)
        return self.render_to_response(
            self.get_context_data(form=TokenForm(), secret=secret), status=HTTPStatus.CREATED
        )


@site.page
class TokenRevocation(Page):
    route, name = "tokens/revoke/", "token_revoke"
    title = _("API tokens")
    http_method_names = ["post"]

    def post(self, request: HttpRequest) -> HttpResponse:
        name = request.POST.get("token", "")
        warning = _("Whatever uses the token “%(name)s” stops working. This cannot be undone.") % {"name": name}
        if question := self.ask_first(warning, back="admin:tokens"):
            return question
        try:
            token_revoke(name=name, now=timezone.now())
            messages.success(request, _("That token no longer works."))
        except NotFound as refusal:
            messages.warning(request, str(refusal))
        return redirect("admin:tokens")
