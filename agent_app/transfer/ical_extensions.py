"""What the writer and the reader of the X-AMAYA- properties agree on."""

import re
from collections.abc import Iterable

from agent_app.transfer.entries import digest

# With its alarms' triggers, these say when a component happens and rings.
TIME_PROPERTIES = ("DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE")
# Marks an entry that only shows other programs one occurrence of a series. It holds the checksum of its times.
COPY = "X-AMAYA-COPY"


def times_checksum(values: Iterable[str]) -> str:
    """Another program may write the same rule or dates in another order."""
    return digest(sorted(part for value in values for part in re.split("[;,]", value)))


def encoded(text: str) -> str:
    """Programs disagree on what a backslash in an unknown property means, so none is written. `unquote` undoes it."""
    return text.replace("%", "%25").replace("\\", "%5C")
