"""Measuring and checking what is stored in memory. Budgets are in bytes, which follow tokens across languages."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import one_line


def checked_line(text: str, *, most_chars: int, required: bool = True) -> str:
    """One line, so that it cannot pass for a heading of the prompt. Too long a text is refused rather than cut."""
    line = one_line(text)
    if required and not line:
        raise InvalidInput(_("Say what to remember."))
    if len(line) > most_chars:
        raise InvalidInput(
            _("That is %(length)s characters, and the most is %(most)s. Shorten it, or split it.")
            % {"length": len(line), "most": most_chars}
        )
    return line


def shorten_bytes(text: str, limit: int) -> str:
    encoded = text.encode()
    return text if len(encoded) <= limit else encoded[: limit - len("…".encode())].decode(errors="ignore") + "…"


def lines_within(lines: Iterable[str], max_bytes: int) -> list[str]:
    """The first lines, as many as fit."""
    kept = []
    for line in lines:
        if (max_bytes := max_bytes - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return kept
