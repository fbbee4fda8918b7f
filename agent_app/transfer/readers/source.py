from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Source:
    """A file to be read, and what the user has said about it."""

    text: str
    name: str
    now: datetime
    date_order: str = ""
