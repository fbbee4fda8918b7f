"""What may be stored in memory."""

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
