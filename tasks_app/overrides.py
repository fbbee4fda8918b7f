"""What the user said about one ring. It is kept on the ring's occurrence, so that no edit of the task loses it."""

from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from typing import Any, Self

_INSTANTS = ("at", "snoozed_at")


@dataclass(frozen=True)
class Override:
    """An empty field leaves that to the task."""

    at: datetime | None = None
    snoozed_at: datetime | None = None  # Tells a snooze from a move, and says when it was asked for.
    is_cancelled: bool = False
    priority: str = ""
    title: str = ""
    reminder_prompt: str = ""
    channel: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        values = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        for name in values.keys() & _INSTANTS:
            values[name] = datetime.fromisoformat(values[name]).astimezone(UTC)
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        said = {name: value for name, value in asdict(self).items() if value}
        return said | {name: said[name].astimezone(UTC).isoformat() for name in _INSTANTS if name in said}

    @property
    def wording(self) -> dict[str, str]:
        """What it says about how the ring goes out, rather than when."""
        names = ("priority", "title", "reminder_prompt", "channel")
        return {name: getattr(self, name) for name in names if getattr(self, name)}
