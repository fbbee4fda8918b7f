"""What the background jobs share: a transcript for the model to read, and a quiet way to run the tools it calls."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from django.utils import timezone

from agent_app.llm.base import FunctionCall, ToolSpec
from agent_app.memory.journal import Change
from agent_app.memory.models import Fact
from agent_app.memory.text import shorten_bytes
from agent_app.models import ConversationMessage, Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict
from amaya_site.events.models import Event
from amaya_site.text import one_line

if TYPE_CHECKING:  # The tools need pydantic, which the senders do without.
    from agent_app.toolkit.runner import ToolResult

_LEAST_BYTES_EACH = 200


def transcript(messages: Iterable[ConversationMessage], *, max_bytes: int) -> str:
    """A line for each message. The longest are cut first, and then the oldest are left out."""
    lines = [f"{timezone.localtime(m.at_utc):%Y-%m-%d %H:%M} {m.role}: {one_line(m.content)}" for m in messages]
    lines = lines[-(max_bytes // _LEAST_BYTES_EACH) :]
    share = max_bytes
    while sum(min(len(line.encode()), share) for line in lines) > max_bytes:
        share = share * 3 // 4
    return "\n".join(shorten_bytes(line, share) for line in lines)


def _times_forgotten() -> int:
    return Event.objects.filter(event_type="fact_forgotten").count()


@dataclass
class BackgroundToolRunner:
    """Runs a few named tools with nobody watching. Their receipts are gathered here instead of being issued."""

    tool_names: Collection[str]
    most_facts: int = 0  # How many it may change in all.
    lines: list[str] = field(default_factory=list)  # HTML
    change: Change = field(default_factory=list)
    _forgotten_at_start: int = field(default_factory=_times_forgotten)

    @property
    def tools(self) -> list[ToolSpec]:
        from agent_app.toolkit.registry import all_tools

        return [all_tools()[name].spec for name in self.tool_names]

    @property
    def is_stale(self) -> bool:
        """Whether a fact was forgotten after the model was shown it, so that its writing could bring the fact back."""
        return _times_forgotten() != self._forgotten_at_start

    def run(self, call: FunctionCall, now: datetime) -> "ToolResult":
        from agent_app.toolkit.runner import ToolResult

        if call.name not in self.tool_names:
            return ToolResult(ok=False, error=f"Only these tools can be used now: {', '.join(self.tool_names)}.")
        try:
            return self._run_within_limit(call, now)
        except Conflict as refusal:
            return ToolResult(ok=False, error=str(refusal))

    @user_transaction
    def _run_within_limit(self, call: FunctionCall, now: datetime) -> "ToolResult":
        from agent_app.toolkit.runner import run_tool

        unshown = Receipt.objects.filter(sheet="", created_at_utc=now)
        earlier = [*unshown.values_list("pk", flat=True)]
        result = run_tool(call.name, call.arguments, Action(now))
        issued = unshown.exclude(pk__in=earlier)
        change = self.change + [step for receipt in issued for step in receipt.undo_data["change"]]
        if len({step["key"] for step in change if step.get("model") == Fact._meta.label}) > self.most_facts:
            raise Conflict(f"Not done: at most {self.most_facts} facts may change at one time. Leave the rest.")
        self.change = change
        self.lines += [receipt.html for receipt in issued]
        issued.delete()
        return result
