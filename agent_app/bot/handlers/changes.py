"""/done, /edit, /delete and /undo, and the buttons that answer "Which one?" and "Add it?"."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.tasks import tasks_listing
from agent_app.conversation.offline import change_matching, questions
from agent_app.conversation.offline.undoing import undo_latest
from agent_app.models import InboxEntry
from amaya_site.errors import Conflict, InvalidInput
from schedule_app.channels.base import Outgoing


@command("done", gettext_lazy("Finish something: /done buy stamps"), order=32)
def done_command(request: Request, text: str) -> Outgoing | None:
    if not (text or request.incoming.reply_to_id):
        return tasks_listing("1", request.now)
    change_matching.change_as_asked(request, request.incoming)
    return None


@command("edit", gettext_lazy("Move or rename something: /edit dentist to Friday 3pm"), order=33)
def edit_command(request: Request, text: str) -> None:
    if not (text and change_matching.change_as_asked(request, request.incoming)):
        raise InvalidInput(_("Say what to change and how, for example “/edit dentist to Friday 3pm”."))


@command("delete", gettext_lazy("Delete a task or a reminder: /delete dentist"), order=34)
def delete_command(request: Request, text: str) -> None:
    if not (text or request.incoming.reply_to_id):
        raise InvalidInput(_("Say what to delete, for example “/delete dentist”."))
    change_matching.change_as_asked(request, request.incoming)


@command("undo", gettext_lazy("Take back the latest change"), order=35)
def undo_command(request: Request, text: str) -> None:
    undo_latest(request, request.incoming, name=text)


@button(change_matching.PICK_BUTTON)
def pick(request: Request, entry_id: str, subject_id: str) -> None:
    change_matching.grant_for(request, _answered(entry_id), subject_id)


@button(questions.ADD_BUTTON)
def add_offered(request: Request, entry_id: str) -> None:
    questions.add_offered(request, _answered(entry_id))


@button(questions.MOVE_BUTTON)
def move_offered(request: Request, entry_id: str) -> None:
    questions.move_offered(request, _answered(entry_id))


def _answered(entry_id: str) -> Incoming:
    """Closes the question, so that a second tap does nothing, and returns the request that raised it."""
    entry = InboxEntry.objects.filter(pk=entry_id).first() if entry_id.isdecimal() else None
    if not (entry and questions.is_open(entry)):
        raise Conflict(_("You have already answered that."))
    questions.question_close(entry)
    return Incoming.from_json(entry.content)
