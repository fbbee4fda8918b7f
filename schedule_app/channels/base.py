"""What every channel has in common."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any, Protocol, Self

from schedule_app.channels.markup import escape

_QUICK_RETRIES = 30  # About ten minutes.


class ChannelError(Exception):
    """A send failed. Unless it is `permanent`, it is worth trying again, but not before `retry_after` seconds."""

    def __init__(self, cause: str, *, permanent: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.permanent = permanent
        self.retry_after = retry_after

    def back_off(self, attempts: int) -> timedelta:
        seconds = min(2 ** (attempts - 1), 20) if attempts <= _QUICK_RETRIES else 120
        return timedelta(seconds=self.retry_after or seconds)


@dataclass(frozen=True)
class Button:
    """`data` is `handler:argument:…`, at most 64 bytes."""

    label: str
    data: str


@dataclass(frozen=True)
class Outgoing:
    """A chat message in Telegram's HTML. With a `file`, a path inside the user's folder, the text is its caption."""

    html: str
    buttons: Sequence[Sequence[Button]] = ()
    file: str = ""
    file_name: str = ""
    as_photo: bool = False
    silent: bool = False

    @classmethod
    def plain(cls, text: object, buttons: Sequence[Sequence[Button]] = ()) -> Self:
        """From text that is not HTML."""
        return cls(escape(text), buttons)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), buttons=[[Button(**button) for button in row] for row in fields["buttons"]])


class Chat(Protocol):
    """The current user's chat on one channel. Each method raises `ChannelError` and nothing else."""

    def send(self, message: Outgoing) -> int | None:
        """Returns the id under which the message can be edited, if it can be."""

    def edit(self, message_id: int, message: Outgoing) -> None: ...

    def delete(self, message_id: int) -> None: ...

    def show_typing(self) -> None: ...
