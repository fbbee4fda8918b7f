"""What a user sent, in a form that belongs to no one channel."""

import re
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal, Self

_COMMAND = re.compile(r"/([a-z][a-z0-9_]*)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Upload:
    kind: Literal["voice", "audio", "photo", "document"]
    file_id: str
    name: str
    size: int = 0
    seconds: int = 0
    saved_as: str = ""  # Its name among the user's attachments, once it has been fetched.
    transcript: str = ""


@dataclass(frozen=True)
class Incoming:
    external_id: str  # The same when a channel delivers it again.
    channel: str
    sent_at: datetime
    text: str = ""  # The user's own words, and nobody else's.
    message_id: int | None = None  # The user's message or, for a press, the one that carries the button.
    reply_to_id: int | None = None
    reply_to_bundle: str = ""  # Named by the buttons of the message replied to, if that is a reminder.
    quoted: str = ""  # The text of the message replied to.
    press: str = ""  # The button's data.
    press_id: str = ""
    passed_on: str = ""  # Someone else's words: a forwarded message or a contact card.
    source: str = ""  # Whose they are. Set too when all that was forwarded is a file.
    upload: Upload | None = None
    album_id: str = ""
    location: tuple[float, float] | None = None
    is_edit: bool = False
    is_unsupported: bool = False

    @property
    def shows_something(self) -> bool:
        """Whether a file or a forwarded message comes with the words. A voice note is the user's own words."""
        return bool(self.source or (self.upload and self.upload.kind != "voice"))

    @property
    def command(self) -> tuple[str, str] | None:
        """The command's name, and the text after it."""
        match = None if self.upload else _COMMAND.fullmatch(self.text.strip())
        return (match[1].lower(), match[2] or "") if match else None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"sent_at": self.sent_at.isoformat(), "upload": self.upload and asdict(self.upload)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        rebuilt: dict[str, Any] = {
            "sent_at": datetime.fromisoformat(fields["sent_at"]),
            "upload": fields.get("upload") and Upload(**fields["upload"]),
            "location": fields.get("location") and tuple(fields["location"]),
        }
        return cls(**fields | rebuilt)
