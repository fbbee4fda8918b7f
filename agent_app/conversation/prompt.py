"""Assembles a request from the templates in `templates/prompts/`."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from agent_app.context.registry import render_sections
from agent_app.llm.base import Message
from agent_app.llm.untrusted import defused, system_note
from amaya_site.accounts.scope import current_user
from amaya_site.text import render_text

_NO_USER_MESSAGE = Message("user", system_note("The user has said nothing here. What follows was sent unasked."))


def system_prompt(now: datetime) -> str:
    """Holds no clock and no language, so that it stays the same from turn to turn and providers can cache it."""
    return render_text("prompts/system.txt", user=current_user(), sections=defused(render_sections("system", now)))


def with_world(user_input: str, now: datetime, *, max_chars: int | None = None) -> str:
    """The newest user message: the task and schedule context, then the user's text."""
    return render_text(
        "prompts/turn.txt",
        world=defused(render_sections("world", now, max_chars=max_chars or settings.GLOBAL_CONTEXT_MAX_CHARS)),
        clock=f"{timezone.localtime(now):%Y-%m-%d %A %H:%M:%S %z}",
        days=", ".join(f"{timezone.localdate(now) + timedelta(days=ahead):%a %m-%d}" for ahead in range(1, 8)),
        user=current_user(),
        user_input=user_input,
    )


def alternating(history: Sequence[Message]) -> list[Message]:
    """Strict providers want the user to speak first, and between any two of Amaya's messages."""
    messages: list[Message] = []
    for message in history:
        if message.role == "assistant" and (not messages or messages[-1].role == "assistant"):
            messages.append(_NO_USER_MESSAGE)
        messages.append(message)
    return messages
