"""conversation.md, the rolling summary. Its oldest lines move on to L3, so it stays the same size for ever."""

from datetime import datetime

from django.utils import timezone

from agent_app.memory.journal import row_save
from agent_app.memory.models import Summary
from agent_app.memory.text import checked_line, lines_within
from agent_app.memory.working import CONVERSATION, MAX_BYTES, WorkingMemory
from amaya_site.accounts.scope import user_transaction

ENTRY_CHARS = 1200  # Even in Chinese, one entry leaves room for others.
_ARCHIVE_IMPORTANCE = 0.3


@user_transaction
def rolling_summary_add(text: str, *, now: datetime) -> None:
    entry = f"- {timezone.localdate(now)}: {checked_line(text, most_chars=ENTRY_CHARS)}"
    lines = [line for line in WorkingMemory().load(CONVERSATION).splitlines() if line != entry] + [entry]
    kept = lines_within(reversed(lines), MAX_BYTES[CONVERSATION])[::-1]
    for line in filter(str.strip, lines[: len(lines) - len(kept)]):
        row_save(_archived(line, now))
    WorkingMemory().save(CONVERSATION, "\n".join(kept))


def _archived(line: str, now: datetime) -> Summary:
    day, _, text = line.removeprefix("- ").partition(": ")
    try:
        at = timezone.make_aware(datetime.fromisoformat(day))
    except ValueError:  # The line was written by hand.
        at, text = now, line
    return Summary(text=text, at_utc=at, importance=_ARCHIVE_IMPORTANCE, tags=["conversation"])
