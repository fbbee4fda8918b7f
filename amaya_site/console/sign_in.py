"""The two ways in: a password, with failures throttled, and a one-time link."""

import hashlib
import threading
from typing import Any

from django.contrib import auth
from django.contrib.auth.forms import SetPasswordForm
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from unfold.forms import AuthenticationForm
from unfold.widgets import INPUT_CLASSES

from amaya_site.console.logins import login_for_code

ATTEMPTS_PER_NAME = 5
ATTEMPTS_PER_ADDRESS = 20
LOCKOUT_MINUTES = 15

# One process serves the admin, so its memory is the place to count, and one lock covers every thread.
_counting = threading.Lock()


class ThrottledLoginForm(AuthenticationForm):
    def get_invalid_login_error(self) -> ValidationError:
        """Django's own speaks of a staff account, and is garbled in Chinese."""
        return ValidationError(_("Enter the correct username and password. Capitals matter."), code="invalid_login")

    def clean(self) -> dict[str, Any]:
        """Counts the attempt before checking it, so that guesses sent side by side gain nothing."""
        name_key = _name_key(self.cleaned_data.get("username", ""))
        address_key = f"login-from:{self.request.META.get('REMOTE_ADDR')}"
        if not _take_attempt({name_key: ATTEMPTS_PER_NAME, address_key: ATTEMPTS_PER_ADDRESS}):
            refusal = _("Too many failed logins. Wait %(minutes)d minutes, or get a link from the admin_login command.")
            raise ValidationError(refusal % {"minutes": LOCKOUT_MINUTES}, code="throttled")
        cleaned = super().clean()
        if self.get_user():
            cache.delete(name_key)
            cache.decr(address_key)
        return cleaned


def _take_attempt(limits: dict[str, int]) -> bool:
    with _counting:
        used = {key: cache.get(key, 0) for key in limits}
        if any(used[key] >= limit for key, limit in limits.items()):
            return False
        cache.set_many({key: attempts + 1 for key, attempts in used.items()}, LOCKOUT_MINUTES * 60)
        return True


def _name_key(username: str) -> str:
    return f"login-as:{hashlib.sha256(username.encode(errors='replace')).hexdigest()}"


@never_cache
def enter(request: HttpRequest, extra_context: dict[str, Any]) -> HttpResponse:
    """Opening the link changes nothing, so a chat app's preview cannot use it up."""
    context = {**extra_context, "title": _("Choose a password")}
    if not (login := login_for_code(request.GET.get("code", ""))):
        return render(request, "admin/console/enter.html", context, status=410)
    form = SetPasswordForm(login, request.POST if request.method == "POST" else None)
    if form.is_valid():
        auth.login(request, form.save())
        cache.delete(_name_key(login.username))
        return redirect("admin:index")
    for field in form.fields.values():
        field.widget.attrs["class"], field.help_text = " ".join(INPUT_CLASSES), ""
    return render(request, "admin/console/enter.html", context | {"form": form, "login": login})
