"""Keeps a form whose login ended while it was open. What was typed stays in the browser, and is sent on from there."""

import re
from http import HTTPStatus

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import REASON_BAD_ORIGIN
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.views import csrf
from django.views.decorators.csrf import csrf_protect

from amaya_site.console.access import is_logged_in
from amaya_site.console.middleware import Handler

_FORM_PAGE = re.compile(r"(/u/[^/]+)?/admin/(?!(login|logout|enter|language)/).*")
_LOGIN = "login"  # The prefix of the login's fields, since a form may have a `username` of its own.


def log_in_and_resend(get_response: Handler) -> Handler:
    """It comes before `act_once`, which needs to know the login."""

    @csrf_protect
    def log_in_first(request: HttpRequest) -> HttpResponse:
        from amaya_site.console.sign_in import ThrottledLoginForm  # Requests outside the admin never need it.

        is_answered = f"{_LOGIN}-username" in request.POST
        form = ThrottledLoginForm(request, data=request.POST if is_answered else None, prefix=_LOGIN)
        if not form.is_valid():
            return _offer(request, problems=form.non_field_errors())
        auth.login(request, form.get_user())
        return pass_on(request)

    def pass_on(request: HttpRequest) -> HttpResponse:
        """Without the password, which a page that asks "Are you sure?" would repeat."""
        request.POST = posted = request.POST.copy()  # type: ignore[assignment]
        for name in ("username", "password"):
            posted.pop(f"{_LOGIN}-{name}", None)
        return get_response(request)

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_admins_form(request):
            return get_response(request)
        return pass_on(request) if is_logged_in(request) else log_in_first(request)

    return middleware


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A login in another tab outdates this one's token. Only a form from Amaya's own page is offered again."""
    is_own = "Origin" in request.headers and reason != REASON_BAD_ORIGIN % request.headers["Origin"]
    return _offer(request) if is_own and _is_admins_form(request) else csrf.csrf_failure(request, reason)


def _is_admins_form(request: HttpRequest) -> bool:
    """A script's request is left out, since its page is still there. So is a file, which no page can hold."""
    is_page = request.method == "POST" and _FORM_PAGE.fullmatch(request.path) and "HX-Request" not in request.headers
    return bool(is_page) and "csrfmiddlewaretoken" in request.POST and not request.FILES


def _offer(request: HttpRequest, problems: object = ()) -> HttpResponse:
    kept = [
        (name, value)
        for name, values in request.POST.lists()
        if not re.search(rf"^csrfmiddlewaretoken$|^{_LOGIN}-|password", name)
        for value in values
    ]
    context = {"kept": kept, "problems": problems, "needs_login": not is_logged_in(request)}
    response = render(request, "admin/console/resend.html", context, status=HTTPStatus.FORBIDDEN)
    add_never_cache_headers(response)
    return response
