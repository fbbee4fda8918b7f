"""The occasion on which a tool, command or button runs."""

from dataclasses import dataclass, field
from datetime import datetime

from agent_app.models import Turn


@dataclass(frozen=True)
class Action:
    now: datetime
    sheet: str = ""  # Where its receipts are shown. With none, as for the operator, they are only stored.
    turn: Turn | None = None  # Set when the model is acting.
    nulls: frozenset[str] = frozenset()  # The tool arguments given as null, for a tool that reads null as "clear".
    asked_at: datetime | None = None  # When the user spoke, from which `when` counts.
    client: str = field(default="", kw_only=True)  # The API token or MCP client that is acting. Receipts name it.

    @property
    def by_model(self) -> bool:
        return self.turn is not None

    @property
    def is_delegated(self) -> bool:
        """The model or another program is acting, so what only the user may decide has to wait for their tap."""
        return self.by_model or bool(self.client)
