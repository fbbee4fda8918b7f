"""The three files of working memory, with their earlier versions."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from agent_app.memory import working
from agent_app.memory.actions import editing
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_atomic
from amaya_site.console.display import Words
from amaya_site.console.fields import with_plain_newlines
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, in_users_language
from amaya_site.console.site import site

_PURPOSES: dict[str, Words] = {
    working.CONTEXT: _("What Amaya should keep in mind about you just now."),
    working.PLAN: _("The plans that it is following with you."),
    working.CONVERSATION: _("Its summary of earlier conversation."),
}


class MemoryFileForm(forms.Form):
    text = forms.CharField(
        label=_("Text"), required=False, widget=UnfoldAdminTextareaWidget({"rows": 16, "class": "am-editor"})
    )


@site.page
class MemoryFilesPage(FormPage):
    route, name, title = "memory-files/", "memory_files", _("Memory files")
    menu = Menu(Section.ASSISTANT, 20, "description")
    form_class = MemoryFileForm
    template_name = "admin/memory/files.html"
    shows_stored_values = True
    memory = working.WorkingMemory()

    @property
    def file_name(self) -> str:
        if (name := self.request.GET.get("file", working.CONTEXT)) not in _PURPOSES:
            raise Http404
        return name

    def get_initial(self) -> dict[str, Any]:
        return {"text": self.memory.load(self.file_name)}

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with user_atomic():  # So that Amaya cannot write between the merge and the save.
            return super().post(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        name = self.file_name
        return super().get_context_data(
            file_names=list(_PURPOSES),
            file_name=name,
            purpose=_PURPOSES[name],
            size=len(self.memory.load(name).encode()),
            most=working.MAX_BYTES[name],
            versions=self.memory.versions(name),
            **context,
        )

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        action = Action(timezone.now())
        with in_users_language(self.request), user_atomic():
            if version_id := self.request.POST.get("restore"):
                editing.restore_file(action, self.file_name, version_id)
            else:
                editing.write_file(action, self.file_name, with_plain_newlines(form.cleaned_data["text"]))
        return self.done(_("Saved."))
