"""Serves `/u/<user id>/admin/…` as the admin in that user's scope, so that two tabs can show two users."""

import logging
import re
from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _

from amaya_site.accounts.router import user_app_labels
from amaya_site.accounts.scope import user_scope
from amaya_site.console.access import (
    is_logged_in,
    only_visible_user,
    page_url,
    refuse_if_suspended,
    url_prefix,
    viewed_user,
    visible_users,
)
from amaya_site.errors import AmayaError

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]

_PREFIXED = re.compile(r"/u/(?P<user_id>[^/]+)(?P<path>/admin(/.*)?)")
_APP_PAGE = re.compile(r"/admin/(?P<app_label>\w+)/")


class UserPrefixMiddleware:
    """It must follow Django's own: templates are rendered, and lazy querysets read, inside its scope."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        prefixed, app_page = _PREFIXED.fullmatch(request.path_info), _APP_PAGE.match(request.path_info)
        if not prefixed and not (app_page and app_page["app_label"] in user_app_labels()):
            return self.get_response(request)
        if not is_logged_in(request):  # Before anything reveals whether a user exists.
            if request.method == "POST" and "HX-Request" not in request.headers:  # A script says so itself.
                messages.warning(request, _("Your login had ended, so nothing was saved. Log in and do it again."))
            return redirect_to_login(request.get_full_path(), page_url(None, "login"))
        if not prefixed:
            user = only_visible_user(request)
            return redirect(f"/u/{user.pk}{request.get_full_path()}" if user else page_url(None))
        if not (user := visible_users(request).filter(pk=prefixed["user_id"]).first()):
            refuse_if_suspended(request)
            raise Http404
        request.path_info, request.viewed_user = prefixed["path"], user  # type: ignore[attr-defined]
        readers_language = translation.get_language()
        with url_prefix(user), user_scope(user, actor="admin"), translation.override(readers_language):
            return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (user := viewed_user(request)):
            return None
        if isinstance(error, AmayaError) and request.method == "POST":  # A refusal with no form to show it on.
            messages.error(request, str(error))
            return redirect(request.get_full_path())
        if not isinstance(error, DatabaseError):
            return None
        from amaya_site.console.site import site  # Loaded by now, and requests outside the admin never need it.

        logger.error("The admin cannot use %s: %s", user.database_file, error)
        context = {**site.each_context(request), "title": _("This user's data cannot be read"), "error": error}
        return render(request, "admin/console/damaged.html", context, status=503)


def secure_cookies(get_response: Handler) -> Handler:
    """Decided for each request, because one Amaya answers both its HTTPS proxy and plain HTTP on loopback."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return middleware
