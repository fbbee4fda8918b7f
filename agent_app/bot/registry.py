"""Declares commands and buttons, which never wait for a model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from django.core.exceptions import ImproperlyConfigured

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.paging import closable
from agent_app.toolkit.action import Action
from amaya_site.discovery import discover
from schedule_app import outbox
from schedule_app.channels.base import Outgoing

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, kw_only=True)
class Request(Action):
    incoming: Incoming

    def redraw(self, message: Outgoing) -> None:
        """Replaces the message whose button was pressed."""
        if self.incoming.message_id:
            outbox.edit(self.incoming.message_id, message)
        else:
            outbox.post(message)

    def turn_to(self, listing: Outgoing) -> None:
        """Like `redraw`, with a Close button."""
        self.redraw(closable(listing))

    def show(self, listing: Outgoing) -> None:
        """Sends a new message, with a Close button."""
        outbox.post(closable(listing))

    def remove_message(self) -> None:
        """Deletes the message whose button was pressed, or that held the command."""
        if self.incoming.message_id:
            outbox.delete(self.incoming.message_id)


# Takes the text after the command. Returns the reply, or None when a receipt is the reply.
CommandFunction = Callable[[Request, str], Outgoing | None]
# Takes the parts of the button's data as strings. Returns a line to flash at the user, or None.
ButtonFunction = Callable[..., str | None]
F = TypeVar("F", CommandFunction, ButtonFunction)


@dataclass(frozen=True)
class Handler(Generic[F]):
    """An `atomic` one runs in the transaction that marks its input as handled, so it runs exactly once.

    One that is slow must not be, since it would keep the user's file locked against their reminders.
    """

    function: F
    atomic: bool
    description: StrOrPromise = ""
    order: int = 0
    takes_text: bool = True


_commands: dict[str, Handler[CommandFunction]] = {}
_buttons: dict[str, Handler[ButtonFunction]] = {}


def command(
    name: str, description: StrOrPromise, *, order: int, atomic: bool = True, takes_text: bool = True
) -> Callable[[CommandFunction], CommandFunction]:
    """`order` places it in /help and in Telegram's menu. Raising `AmayaError` refuses it with that message."""

    def register(function: CommandFunction) -> CommandFunction:
        _commands[name] = Handler(function, atomic, description, order, takes_text)
        return function

    return register


def button(name: str, *, atomic: bool = True) -> Callable[[ButtonFunction], ButtonFunction]:
    """Handles buttons whose data is `name` or `name:argument:…`, in the scope of whoever pressed."""

    def register(function: ButtonFunction) -> ButtonFunction:
        if name in _buttons:
            raise ImproperlyConfigured(f"Two buttons are called {name}.")
        _buttons[name] = Handler(function, atomic)
        return function

    return register


def all_commands() -> dict[str, Handler[CommandFunction]]:
    discover("bot.handlers")
    return dict(sorted(_commands.items(), key=lambda entry: entry[1].order))


def all_buttons() -> dict[str, Handler[ButtonFunction]]:
    discover("bot.handlers")
    return _buttons
