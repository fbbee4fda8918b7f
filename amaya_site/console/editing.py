"""Base classes for a model's form. None of them saves a row itself: services do."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.admin.utils import construct_change_message, unquote
from django.core.exceptions import PermissionDenied
from django.db.models import Field, Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from unfold.admin import TabularInline

from amaya_site.console.access import viewed_user
from amaya_site.console.display import Words, row_name, row_url
from amaya_site.console.fields import with_plain_newlines
from amaya_site.console.merging import Merge, marking, opened_as, typed_text, zone_conflicts
from amaya_site.console.pages import call_service, in_users_language
from amaya_site.console.rows import ReadOnlyAdmin
from amaya_site.errors import AmayaError


@dataclass(frozen=True)
class Edit:
    """A submitted form. For a new row `changes` holds every field, and otherwise only those that were changed."""

    row: Any
    changes: dict[str, Any]
    inlines: dict[str, forms.BaseInlineFormSet]  # By related name.
    now: datetime
    form: forms.ModelForm | None = None


class ServiceAdmin(ReadOnlyAdmin):
    """Hands each edit to `create`, `update` or `remove`, and shows a service's refusal as an error on the form."""

    delete_confirmation_template = delete_selected_confirmation_template = "admin/console/confirm_deletion.html"
    change_form_before_template = "admin/console/opened_as.html"
    deletion_note: Words = ""  # What else goes, or stays, with a deleted row.
    undeletable_note: Words = ""  # Why some rows cannot be deleted.
    warn_unsaved_form = True

    def create(self, edit: Edit) -> Model:
        raise NotImplementedError

    def update(self, edit: Edit) -> None:
        raise NotImplementedError

    def remove(self, rows: list[Any], now: datetime) -> None:
        raise NotImplementedError

    def deletion_line(self, row: Any) -> str:
        """Names the row, and whatever goes with it, before it is deleted."""
        return row_name(row)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        posted = request.POST
        try:
            return super().changeform_view(request, *args, **kwargs)
        except AmayaError as refusal:  # Django has rolled everything back, so the form can be shown again.
            request.POST, request.refusal = posted, str(refusal)  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def _changeform_view(self, request: HttpRequest, object_id: str | None, *args: Any) -> HttpResponse:
        """Django calls it inside the transaction, so nothing changes between the merge and the save."""
        if request.method == "POST" and self.has_change_permission(request):
            posted, conflicts = request.POST, {}
            if object_id and (row := self.get_object(request, unquote(object_id))):
                conflicts = self._merge(request, row)
            elif object_id and (typed := typed_text(posted)):
                context = {**self.admin_site.each_context(request), "title": _("Nothing was saved."), "typed": typed}
                return render(request, "admin/console/gone.html", context)
            request.conflicts = conflicts | zone_conflicts(posted, request.POST)  # type: ignore[attr-defined]
        return super()._changeform_view(request, object_id, *args)

    def _merge(self, request: HttpRequest, row: Model) -> dict[str, str]:
        """Brings the request's values up to date with the row, and returns the conflicts."""
        formsets = [
            formset(instance=row, queryset=inline.get_queryset(request))
            for formset, inline in self.get_formsets_with_inlines(request, row)
        ]
        merge = Merge(request.POST, self.get_form(request, row, change=True)(instance=row), formsets)
        request.POST = merge.data  # type: ignore[assignment]
        for formset in formsets:
            if formset.prefix in merge.conflicts:
                request.refusal = merge.conflicts[formset.prefix]  # type: ignore[attr-defined]
        return merge.conflicts

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[forms.ModelForm]:
        form = super().get_form(request, *args, **kwargs)
        return marking(form, getattr(request, "conflicts", {}), getattr(request, "refusal", ""))

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **options: Any) -> HttpResponse:
        context["shown_in_zone"] = timezone.get_current_timezone_name()
        if options.get("obj"):
            formsets = [inline.formset for inline in context["inline_admin_formsets"]]
            context["opened_as"] = opened_as(context["adminform"].form, formsets)
        return super().render_change_form(request, context, **options)

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(field, forms.ModelChoiceField):
            field.label_from_instance = row_name  # type: ignore[method-assign,assignment]
            field.widget = field.widget.widget  # Without the pop-up buttons, which would name rows by id.
        return field

    def save_model(self, request: HttpRequest, obj: Model, form: forms.ModelForm, change: bool) -> None:
        """Waits for `save_related`, so that a service gets the row and its inlines together."""

    def save_related(self, request: HttpRequest, form: forms.ModelForm, formsets: Any, change: bool) -> None:
        row = form.instance
        names = form.changed_data if change else form.cleaned_data
        changes = {name: with_plain_newlines(form.cleaned_data[name]) for name in names}
        edit = Edit(row, changes, {formset.prefix: formset for formset in formsets}, timezone.now(), form)
        if change:
            call_service(request, lambda: self._update_as_stored(edit))
        else:
            row.pk = call_service(request, lambda: self.create(edit)).pk
        row.refresh_from_db()

    def _update_as_stored(self, edit: Edit) -> None:
        edit.row.refresh_from_db()  # The form has left its values on it.
        self.update(edit)

    def response_add(self, request: HttpRequest, obj: Model, post_url_continue: Any = None) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Model) -> HttpResponse:
        messages.success(request, _("Saved “%(name)s”.") % {"name": row_name(obj)})
        if "_addanother" in request.POST:
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_add")
        return redirect(row_url(obj)) if "_continue" in request.POST else self.response_post_save_change(request, obj)

    def get_deleted_objects(self, objs: Iterable[Model], request: HttpRequest) -> tuple[list[str], dict, set, list]:
        """Django's own list follows the foreign keys, which is not what the services do."""
        rows = list(objs)
        kept = {row_name(row) for row in rows if not self.has_delete_permission(request, row)}
        return [self.deletion_line(row) for row in rows], {}, kept, []

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.get_object(request, unquote(object_id)) if self.has_delete_permission(request) else None
        if row and not self.has_delete_permission(request, row):
            raise PermissionDenied(str(self.undeletable_note))
        return super().delete_view(request, object_id, extra_context)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
        return super().render_delete_form(request, context | {"deletable_objects": [context["deleted_objects"]]})

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self.delete_queryset(request, self.get_queryset(request).filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        with in_users_language(request):
            self.remove(list(queryset), timezone.now())

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        messages.success(request, _("Deleted."))
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        return construct_change_message(form, [], add)

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> None:
        _log_by_id(request, [obj], ADDITION, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> None:
        _log_by_id(request, [obj], CHANGE, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> None:
        _log_by_id(request, queryset, DELETION, [])


def _log_by_id(request: HttpRequest, rows: Iterable[Model], action: int, message: Any) -> None:
    """The history is in the control database, which must hold nothing that a user wrote."""
    entry = {"user_id": request.user.pk, "action_flag": action, "change_message": json.dumps(message)}
    LogEntry.objects.bulk_create(
        LogEntry(content_type=get_content_type_for_model(row), object_id=row.pk, object_repr=row.pk, **entry)
        for row in rows
    )


class ServiceInline(TabularInline):
    """Rows that the parent's `create` or `update` stores."""

    extra = 0
    hide_title = True

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> type[forms.BaseInlineFormSet]:
        return super().get_formset(request, obj, form=marking(self.form, getattr(request, "conflicts", {})), **kwargs)

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        if field := super().formfield_for_dbfield(db_field, request, **kwargs):
            field.widget.attrs["aria-label"] = field.label  # A table's cells have no <label>.
        return field

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return viewed_user(request) is not None

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission
