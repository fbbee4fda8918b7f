"""What lies on given days, in order of time."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

from amaya_site.accounts.scope import current_user
from schedule_app.reminders.selectors import reminders_between


@dataclass(frozen=True)
class AgendaEntry:
    title: str
    at: date | datetime
    kind: Literal["event", "due", "reminder"]
    priority: str
    status: str
    end_at: datetime | None = None
    schedule_item_id: str | None = None
    task_id: str | None = None


def agenda(*, start: date, days: int) -> list[AgendaEntry]:
    first, last = (datetime.combine(start + timedelta(days=n), time(), current_user().zone) for n in (0, days))
    return [
        AgendaEntry(
            title=item.title,
            at=item.due_at,
            kind="reminder",
            priority=item.priority,
            status=item.acknowledgment_status,
            end_at=item.end_at_utc,
            schedule_item_id=item.pk,
            task_id=item.task_id,
        )
        for item in reminders_between(first, last)
    ]
