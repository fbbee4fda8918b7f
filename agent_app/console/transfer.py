"""Uploading a file to import, and downloading an export."""

from typing import Any

from django import forms
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from agent_app.transfer.exporting import ExportFormat, export
from agent_app.transfer.importing import MAX_MEGABYTES, import_file, refuse_oversize
from agent_app.transfer.readers.dates import DateOrder
from amaya_site.accounts.scope import current_user
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, Page, download, in_users_language
from amaya_site.console.site import site

_EXPORTS = {
    ExportFormat.JSON: _("Everything, to bring back into Amaya."),
    ExportFormat.ICS: _("Tasks and reminders, for a calendar app."),
    ExportFormat.CSV: _("Tasks and reminders, for a spreadsheet."),
}


def _progress_key() -> str:
    return f"import-progress:{current_user().pk}"


class ImportForm(forms.Form):
    file = forms.FileField(label=_("File"), widget=UnfoldAdminFileFieldWidget)
    date_order = forms.ChoiceField(
        label=_("Order of dates"),
        required=False,
        choices=[("", _("Work it out")), *DateOrder.choices],
        widget=UnfoldAdminSelectWidget,
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        required=False,
        max_length=30,
        widget=UnfoldAdminTextInputWidget({"placeholder": _("Work it out")}),
    )


@site.page
class TransferPage(FormPage):
    route, name, title = "transfer/", "transfer", _("Import and export")
    menu = Menu(Section.ACCOUNT, 30, "swap_vert")
    form_class = ImportForm
    template_name = "admin/transfer/transfer.html"
    extra_context = {"exports": _EXPORTS, "megabytes": MAX_MEGABYTES}

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        """Answers directly, since the report can be long. Importing a file twice is harmless."""
        options: dict[str, Any] = dict(form.cleaned_data)
        upload = options.pop("file")
        refuse_oversize(upload.size)
        try:
            report = import_file(
                content=upload.read(),
                name=upload.name,
                now=timezone.now(),
                dry_run="dry_run" in self.request.POST,
                progress=lambda done, total: cache.set(_progress_key(), (done, total)),
                **options,
            )
        finally:
            cache.delete(_progress_key())
        return self.render_to_response(self.get_context_data(form=form, report=report))


@site.page
class ImportProgress(Page):
    """Polled by the page while its upload is being imported, in another thread of the same process."""

    route, name = "transfer/progress/", "import_progress"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        counts = cache.get(_progress_key())
        return HttpResponse(
            format_html('<progress value="{0}" max="{1}"></progress> {0} / {1}', *counts) if counts else ""
        )


@site.page
class ExportDownload(Page):
    route, name = "transfer/export.<slug:format>", "export"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if kwargs["format"] not in ExportFormat.values:
            raise Http404
        with in_users_language(request):
            file = export(kwargs["format"], now=timezone.now())
        return download(file.content, file.file_name, file.media_type)
