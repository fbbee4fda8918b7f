"""What was finished, in the same words for the evening review and for a question in the chat."""

from datetime import UTC, datetime

from amaya_site.accounts.scope import current_user
from amaya_site.text import when_text
from amaya_site.times import instant
from schedule_app.history import Entry
from schedule_app.planning.messages import short


def finished_texts(entries: list[Entry], *, since: datetime | None, until: datetime) -> list[str]:
    """One for each title, in the order they were finished."""
    since = since or datetime.min.replace(tzinfo=UTC)
    finished = [(entry.done_at, entry) for entry in entries if entry.done_at and since <= entry.done_at < until]
    counts: dict[str, int] = {}
    for _done_at, entry in sorted(finished, key=lambda pair: pair[0]):
        text = f"☑️ {short(entry.title)}"
        # Yesterday's dose, ticked off this morning, must not pass for today's.
        if entry.key and not since <= instant(entry.at, current_user().zone) < until:
            text += f" ({when_text(entry.at)})"
        counts[text] = counts.get(text, 0) + 1
    return [text if count == 1 else f"{text} ×{count}" for text, count in counts.items()]
