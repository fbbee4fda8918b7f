"""A to-do list on a CalDAV server, which the owner changes on their phone while Amaya syncs it both ways.

Nobody else may name a server on loopback.
"""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from benchmarks.survival.record import Synced
from tests.support import caldav

LIST = "Phone"


class Phone:
    def __init__(self, server: caldav.Server, owner: Any) -> None:
        self.calendar, self.owner = server.new_calendar(LIST, "VTODO"), owner
        self.titles: list[str] = []  # Of all that the list should hold, whichever side made them.
        self._ticked: set[str] = set()

    def add(self, title: str, *, rings_at: float | None = None) -> None:
        lines = [f"SUMMARY:{title}"]
        if rings_at:
            at = f"{datetime.fromtimestamp(rings_at, UTC):%Y%m%dT%H%M%SZ}"
            alarm = ["BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Now", "TRIGGER;RELATED=END:PT0S", "END:VALARM"]
            lines += [f"DUE:{at}", "PRIORITY:5", *alarm]
        self.calendar.put(title, *lines)
        self.titles.append(title)

    def tick(self, title: str) -> None:
        self.calendar.edit(title, STATUS="COMPLETED")
        self._ticked.add(title)

    def connect(self) -> None:
        """Syncs once, since an alarm that has passed before Amaya hears of it is not owed."""
        from agent_app.transfer.sync.accounts import account_add
        from agent_app.transfer.sync.calendars import calendar_map
        from agent_app.transfer.sync.running import calendar_sync
        from amaya_site.accounts.scope import user_scope

        now = datetime.now(UTC)
        with user_scope(self.owner):
            [calendar] = account_add(url=self.calendar.url, username=caldav.USERNAME, password=caldav.PASSWORD, now=now)
            calendar_map(calendar=calendar, mode="two_way", list_name=LIST, now=now)
            calendar_sync(calendar=calendar, now=now)

    def synced(self) -> list[Synced]:
        from amaya_site.accounts.scope import user_scope
        from tasks_app.models import Task

        here, there = defaultdict(list), defaultdict(list)
        with user_scope(self.owner):
            for title, status in Task.objects.values_list("title", "status"):
                here[title].append(status == "done")
        for lines in self.calendar.entries().values():
            there[caldav.value_of(lines, "SUMMARY")].append(caldav.value_of(lines, "STATUS") == "COMPLETED")
        return [Synced(one, here[one], there[one], one in self._ticked) for one in sorted({*self.titles, *there})]
