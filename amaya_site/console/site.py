"""The admin site. Models join it with `@admin.register(…, site=site)`, and other pages with `@site.page`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from django.contrib.admin import AdminSite
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import capfirst
from django.views import View
from django.views.i18n import set_language
from unfold.sites import UnfoldAdminSite

from amaya_site.console.access import may_open, page_url, viewed_user
from amaya_site.console.display import row_name
from amaya_site.console.menu import Menu
from amaya_site.console.sign_in import ThrottledLoginForm, enter

P = TypeVar("P", bound=type[View])


class _Link(NamedTuple):
    menu: Menu
    title: str
    url: str


class _NamedAutocomplete(AutocompleteJsonView):
    def serialize_result(self, obj: Model, to_field_name: str) -> dict[str, str]:
        return {"id": str(obj.pk), "text": row_name(obj)}


class ConsoleSite(UnfoldAdminSite):
    login_form = ThrottledLoginForm
    login_template = "admin/console/login.html"

    def __init__(self) -> None:
        super().__init__(name="admin")
        self._pages: list[Any] = []  # Subclasses of pages.Page, which itself needs this site.

    def page(self, page: P) -> P:
        self._pages.append(page)
        return page

    def get_urls(self) -> list[Any]:
        """Leaves out unfold's search, which caches one user's links and would show them on another's pages.

        Django's "view on site" goes too: there is no site, and it would read a user's rows outside their scope.
        """
        return [
            path("enter/", lambda request: enter(request, self.each_context(request)), name="enter"),
            path("language/", set_language, name="language"),
            *(path(page.route, self.admin_view(page.as_view()), name=page.name) for page in self._pages),
            *(url for url in AdminSite.get_urls(self) if getattr(url, "name", "") != "view_on_site"),
        ]

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def autocomplete_view(self, request: HttpRequest) -> Any:
        return _NamedAutocomplete.as_view(admin_site=self)(request)

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        links = sorted(self._links(request))
        above = (link.url for link in links if request.path.startswith(link.url))
        current = max(above, key=len, default=links[0].url if links else None)
        return [
            {
                "title": section.label,
                "items": [
                    {"title": title, "icon": menu.icon, "link": url, "active": url == current, "has_permission": True}
                    for menu, title, url in members
                ],
            }
            for section, members in groupby(links, key=lambda link: link.menu.section)
        ]

    def _links(self, request: HttpRequest) -> Iterator[_Link]:
        entries = [(page, page.title, page.name) for page in self._pages] + [
            (admin, admin.menu_title, f"{admin.opts.app_label}_{admin.opts.model_name}_changelist")
            for admin in self._registry.values()
        ]
        for entry, title, name in entries:
            if entry.menu and may_open(request, needs_user=entry.needs_user, owner_only=entry.owner_only):
                user = viewed_user(request) if entry.needs_user else None
                yield _Link(entry.menu, capfirst(str(title)), page_url(user, name))


site = ConsoleSite()
