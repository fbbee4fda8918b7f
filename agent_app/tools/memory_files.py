"""Tools over the three files of working memory."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from agent_app.memory.actions.editing import changing_file, preview, restore_file, write_file
from agent_app.memory.rolling_summary import rolling_summary_add
from agent_app.memory.working import CONTEXT, CONVERSATION, MAX_BYTES, PLAN, WorkingMemory
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import doc
from agent_app.toolkit.registry import tool
from agent_app.tools.memory_common import MEMORY, Id, named

FileName = Literal["conversation.md", "plan.md", "context.md"]
Content = Annotated[str, named("content", "text", "plan", "context")]
Append = Annotated[bool, doc("Add to the end instead")]
VERSIONS_LISTED = 10


@dataclass(frozen=True)
class Saved:
    bytes_used: int
    bytes_allowed: int


@dataclass(frozen=True)
class Version:
    version_id: str
    replaced_at: datetime
    begins: str


@dataclass(frozen=True)
class File:
    content: str
    earlier_versions: list[Version]


@tool(writes=True, group=MEMORY)
def update_conversation_summary(action: Action, summary: Annotated[str, named("summary", "content", "text")]) -> Saved:
    """Add an entry to conversation.md, the rolling summary of earlier talk."""
    with changing_file(action, CONVERSATION, shown=summary):
        rolling_summary_add(summary, now=action.now)
    return _saved(CONVERSATION)


@tool(writes=True, group=MEMORY)
def update_memory_plan(action: Action, content: Content, append: Append = False) -> Saved:
    """Rewrite the whole of plan.md: the user's current plans and goals. Read it first if it was cut."""
    write_file(action, PLAN, content, append=append)
    return _saved(PLAN)


@tool(writes=True, group=MEMORY)
def update_memory_context(action: Action, content: Content, append: Append = False) -> Saved:
    """Rewrite the whole of context.md: what the user is in the middle of. Read it first if it was cut."""
    write_file(action, CONTEXT, content, append=append)
    return _saved(CONTEXT)


@tool(group=MEMORY)
def read_memory_file(action: Action, file: FileName) -> File:
    """A working-memory file in full, and its earlier versions."""
    versions = WorkingMemory().versions(file)[:VERSIONS_LISTED]
    return File(WorkingMemory().load(file), [Version(v.pk, v.replaced_at_utc, preview(v.text)) for v in versions])


@tool(writes=True, group=MEMORY)
def restore_memory_file(action: Action, file: FileName, version_id: Id = "") -> Saved:
    """Bring back an earlier version of a working-memory file, by default the latest."""
    restore_file(action, file, version_id)
    return _saved(file)


def _saved(file_name: str) -> Saved:
    return Saved(len(WorkingMemory().load(file_name).encode()), MAX_BYTES[file_name])
