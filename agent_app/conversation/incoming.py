"""What a user sent, in a form that belongs to no one channel."""

import re
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self

_COMMAND = re.compile(r"/([a-z][a-z0-9_]*)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Incoming:
    external_id: str  # The same when a channel delivers it again.
    channel: str
    sent_at: datetime
    text: str = ""
    message_id: int | None = None  # The user's message or, for a press, the one that carries the button.
    reply_to_id: int | None = None
    quoted: str = ""  # The text of the message replied to.
    press: str = ""  # The button's data.
    press_id: str = ""

    @property
    def command(self) -> tuple[str, str] | None:
        """The command's name, and the text after it."""
        match = _COMMAND.fullmatch(self.text.strip())
        return (match[1].lower(), match[2] or "") if match else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"sent_at": self.sent_at.isoformat()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields | {"sent_at": datetime.fromisoformat(fields["sent_at"])})
