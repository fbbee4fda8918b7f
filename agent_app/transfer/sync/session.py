"""One sync of one calendar: what its steps share, and how they speak to the user."""

from dataclasses import dataclass
from datetime import datetime

from ulid import ULID

from agent_app.actions.receipts import QUIET_SHEET, receipt_issue
from agent_app.actions.task_receipts import restore_tasks
from agent_app.toolkit.action import Action
from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.report import Report
from agent_app.transfer.sync.dav import Server
from amaya_site.events.services import event_record
from amaya_site.text import with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from tasks_app.services import Change

_MOST_LINES = 15


def server_of(calendar: SyncedCalendar) -> Server:
    return Server(calendar.url, calendar.username, calendar.password, calendar.named_host)


@dataclass
class Round:
    calendar: SyncedCalendar
    now: datetime
    report: Report
    sent: int = 0

    @property
    def server(self) -> Server:
        return server_of(self.calendar)

    @property
    def is_two_way(self) -> bool:
        return self.calendar.mode == SyncedCalendar.Mode.TWO_WAY

    def _html(self, *lines: str) -> str:
        shown = [*lines[:_MOST_LINES], f"… +{len(lines) - _MOST_LINES}"] if len(lines) > _MOST_LINES else lines
        return "\n".join([f"🔄 {bold(self.calendar.name)}", *map(escape, shown)])

    def tell(self, *lines: str, buttons: tuple[Button, ...] = ()) -> None:
        """Call it in the transaction of what it reports."""
        event_record("sync_notice", at=self.now, subject_id=self.calendar.pk, lines=lines)
        outbox.post(Outgoing(with_near_days(self._html(*lines), keeps_dates=True), [list(buttons)] if buttons else []))

    def receipt(self, *lines: str, changes: list[Change], is_quiet: bool = True) -> None:
        """Like `tell`, with an Undo, which is then synced as any other change."""
        event_record("sync_notice", at=self.now, subject_id=self.calendar.pk, lines=lines)
        action = Action(self.now, sheet=f"{QUIET_SHEET if is_quiet else ''}{ULID()}")
        undo = restore_tasks if any(changes) else None
        receipt_issue(action, self._html(*lines), undo=undo, undo_data={"changes": changes})
