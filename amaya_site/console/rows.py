"""The base class for a model's list and page."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from amaya_site.console.access import may_open
from amaya_site.console.display import NOTHING, Words, row_name, row_url
from amaya_site.console.menu import Menu
from amaya_site.console.operations import Operation

ROWS_PER_PAGE = 30  # Drawing the rows, not finding them, is what a list spends its time on.


class ReadOnlyAdmin(ModelAdmin):
    """Shows rows and offers `operations` on them. Access goes by whose pages these are, not by Django's permissions."""

    menu: Menu | None = None
    needs_user = True
    owner_only = False
    operations: Sequence[Operation] = ()
    summary_template = ""  # Shown above a row's form, with what `summary` returns.

    change_form_outer_before_template = "admin/console/row_header.html"
    list_per_page = ROWS_PER_PAGE
    empty_value_display = NOTHING

    @property
    def menu_title(self) -> Words:
        return self.opts.verbose_name_plural

    def summary(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {}

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may_open(request, needs_user=self.needs_user, owner_only=self.owner_only)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False  # The sidebar is built from `menu`, so Django's own list of apps would be wasted work.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.menu_title, **(extra_context or {})})

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **options: Any) -> HttpResponse:
        if row := options.get("obj"):
            row = self.get_object(request, row.pk)  # A refused form has left its values on the first copy.
            offered = [(one, one.aim(row)) for one in self.operations if one.icon and one.applies_to(row)]
            context |= {"row": row, "subtitle": row_name(row), "operations": offered, **self.summary(request, row)}
        return super().render_change_form(request, context, **options)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self._operation_view))
        name = f"{self.opts.app_label}_{self.opts.model_name}_operate"
        return [path("<str:object_id>/do/<slug:name>/", view, name=name), *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def bulk(operation: Operation) -> tuple[Any, str, Words]:
            return lambda _admin, request, rows: operation.perform(request, rows), operation.name, operation.label

        return {operation.name: bulk(operation) for operation in self.operations} | super().get_actions(request)

    def _get_obj_does_not_exist_redirect(self, request: HttpRequest, opts: Any, object_id: str) -> HttpResponse:
        messages.warning(request, _("That is no longer there. It may have been deleted in chat or in another tab."))
        return redirect(f"admin:{opts.app_label}_{opts.model_name}_changelist")

    def _operation_view(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        operation = next((operation for operation in self.operations if operation.name == name), None)
        if not operation:
            raise Http404
        if not (row := self.get_object(request, unquote(object_id))):
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        operation.perform(request, [row])
        return redirect(row_url(row))
