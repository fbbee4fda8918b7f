"""Tools for photos and documents that the user has sent."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from agent_app.actions import tasks
from agent_app.actions.attachments import PAGE_CHARS, file_media, file_path, readable_text
from agent_app.actions.receipts import signed
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import doc
from agent_app.toolkit.registry import Group, tool
from agent_app.tools.task_arguments import Names
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import escape
from tasks_app.selectors import task_get

FILES = Group("files", "read a link or file; attach or send it")


@dataclass(frozen=True)
class Attachments:
    task_id: str
    attachments: list[str]


@dataclass(frozen=True)
class Page:
    text: str
    next_offset: int | None


@tool(writes=True, group=FILES)
def attach_files(action: Action, task_id: str, attachments: Names) -> Attachments:
    """Add saved files to a task, beside those that it has."""
    task = tasks.attach(action, task_get(task_id), attachments)
    return Attachments(task.pk, task.attachments)


@tool(writes=True, group=FILES)
def send_attachments(
    action: Action, task_id: str, attachments: Annotated[Names | None, doc("Default: all of them")] = None
) -> Attachments:
    """Send a task's files to the user, in this chat."""
    task = task_get(task_id)
    if not (names := attachments or task.attachments):
        raise InvalidInput("That task has no attachments.")
    for path in map(file_path, names):
        inside = path.relative_to(current_user().folder.resolve())
        # Only what came as a photo goes back as one: Telegram recompresses photos, and refuses odd shapes.
        message = Outgoing(escape(f"📎 {task.title}"), file=str(inside), as_photo=path.name == "photo.jpg")
        outbox.post(signed(action, message))
    return Attachments(task.pk, names)


@tool(group=FILES)
def read_attachment(action: Action, attachment: str, offset: Annotated[int, Field(ge=0)] = 0) -> Page:
    """Read a text file or a PDF, a page at a time."""
    if (text := readable_text(file_media(attachment))) is None:
        raise InvalidInput("That file has no text. To show you a picture, the user can reply to it.")
    end = offset + PAGE_CHARS
    return Page(text[offset:end], next_offset=end if end < len(text) else None)
