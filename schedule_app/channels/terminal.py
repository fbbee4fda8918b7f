"""The chat in a terminal, where buttons become numbers to type."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from amaya_site.accounts.scope import current_user
from amaya_site.files import file_lock, is_locked, lease_path
from schedule_app.channels import markup
from schedule_app.channels.base import Button, ChannelError, Outgoing


class TerminalChat:
    def __init__(self, screen: TextIO) -> None:
        self._screen = screen
        self._buttons: list[Button] = []

    def button(self, number: int) -> Button | None:
        """Numbers count up and are never reused, so a new message cannot change what one means."""
        return self._buttons[number - 1] if 0 < number <= len(self._buttons) else None

    def send(self, message: Outgoing) -> None:
        lines = [markup.plain_text(message.html)]
        if message.file:
            lines.append(str(current_user().folder / message.file))
        if buttons := [button for row in message.buttons for button in row if button.data != "close"]:
            first = len(self._buttons) + 1
            self._buttons += buttons
            lines.append("  ".join(f"[/{number}] {button.label}" for number, button in enumerate(buttons, first)))
        try:
            print("\n".join(lines), end="\n\n", file=self._screen, flush=True)
        except OSError as error:
            raise ChannelError(f"The terminal is gone: {error.strerror}") from None

    def edit(self, message_id: int, message: Outgoing) -> None:
        self.send(message)

    def delete(self, message_id: int) -> None:
        """What is printed stays printed."""

    def show_typing(self) -> None:
        """A terminal has nowhere to show it."""


@contextmanager
def occupy_terminal() -> Iterator[bool]:
    """Marks the current user's terminal as open. Yields False if another already is."""
    with file_lock(_presence_file(), wait_seconds=1) as won:
        yield won


def terminal_is_open() -> bool:
    return _presence_file().exists() and is_locked(_presence_file())


def _presence_file() -> Path:
    return lease_path("terminal", current_user().pk)
