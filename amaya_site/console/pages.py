"""Base classes for admin pages that are not a model's list or form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.views.generic import TemplateView
from django.views.generic.edit import FormMixin

from amaya_site.accounts.scope import user_atomic
from amaya_site.console.access import is_owner, may_open, page_url, viewed_user
from amaya_site.console.display import Words
from amaya_site.console.menu import Menu
from amaya_site.console.merging import Merge, marking, opened_as
from amaya_site.console.site import site
from amaya_site.errors import AmayaError
from amaya_site.rewording import writing_in

T = TypeVar("T")


@contextmanager
def in_users_language(request: HttpRequest) -> Iterator[None]:
    """For calling services, which may write to the user's chat. A refusal comes out in the reader's language."""
    user = viewed_user(request)
    with writing_in(user.language if user else translation.get_language()):
        yield


def call_service(request: HttpRequest, work: Callable[[], T]) -> T:
    """Runs `work` in the user's language, but gives its refusal in the reader's.

    A refusal is worded where it is raised, so it is asked for again, in a transaction that is always rolled back.
    So `work` must not wait on a network or on another lock.
    """
    user = viewed_user(request)
    if not user or user.language == translation.get_language():
        return work()
    try:
        with in_users_language(request), user_atomic():
            return work()
    except AmayaError as refusal:
        with user_atomic():
            work()
            raise refusal


def go_back(request: HttpRequest) -> HttpResponse:
    """To the page that the form names in `back`."""
    back = request.POST.get("back", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else request.path)


def download(content: bytes, file_name: str, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=file_name)
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


class Page(TemplateView):
    route: ClassVar[str]
    name: ClassVar[str]
    title: ClassVar[Words] = ""
    menu: ClassVar[Menu | None] = None
    needs_user: ClassVar[bool] = True
    owner_only: ClassVar[bool] = False

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if self.needs_user and not viewed_user(request):
            return redirect(page_url(None))
        if not may_open(request, needs_user=self.needs_user, owner_only=self.owner_only):
            raise PermissionDenied
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        frame = {**site.each_context(self.request), "title": self.title, "is_owner": is_owner(self.request)}
        return super().get_context_data(**frame | context)

    def ask_first(self, warning: Words, *, back: str) -> HttpResponse | None:
        """A page that says what a post would destroy and offers to send it again. None once that is confirmed."""
        if not warning or "confirmed" in self.request.POST:
            return None
        return render(self.request, "admin/console/confirm.html", self.get_context_data(warning=warning, back=back))


class FormPage(FormMixin, Page):
    """A form whose `submit` calls a service. A refusal comes back as an error, with what was typed still there."""

    template_name = "admin/console/form_page.html"
    shows_stored_values: ClassVar[bool] = False  # Then a save never takes back a newer change.

    def get_form(self, form_class: Any = None) -> forms.BaseForm:
        form_class, arguments = form_class or self.get_form_class(), self.get_form_kwargs()
        if not (self.shows_stored_values and "data" in arguments):
            return form_class(**arguments)
        merge = Merge(self.request.POST, form_class(**arguments | {"data": None, "files": None}))
        return marking(form_class, merge.conflicts)(**arguments | {"data": merge.data})

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        return context | {"opened_as": opened_as(context["form"])} if self.shows_stored_values else context

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = self.get_form()
        try:
            if form.is_valid():
                return self.submit(form)
        except AmayaError as refusal:
            form.add_error(None, str(refusal))
        return self.form_invalid(form)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        raise NotImplementedError

    def done(self, message: Words) -> HttpResponse:
        messages.success(self.request, str(message))
        return redirect(self.request.get_full_path())
