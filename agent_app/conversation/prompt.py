"""Assembles a request from the templates in `templates/prompts/`."""

from datetime import datetime

from django.conf import settings
from django.utils import timezone

from agent_app.context.registry import render_sections
from amaya_site.accounts.scope import current_user
from amaya_site.text import render_text


def system_prompt(now: datetime) -> str:
    """Holds no clock and no language, so that it stays the same from turn to turn and providers can cache it."""
    return render_text("prompts/system.txt", user=current_user(), sections=render_sections("system", now))


def with_world(user_input: str, now: datetime) -> str:
    """The newest user message: the state of the world, then what the user said."""
    return render_text(
        "prompts/turn.txt",
        world=render_sections("world", now, max_chars=settings.GLOBAL_CONTEXT_MAX_CHARS),
        clock=f"{timezone.localtime(now):%Y-%m-%d %A %H:%M:%S %z}",
        user=current_user(),
        user_input=user_input,
    )
