"""Compares what Amaya sent and shows with what the oracle promised."""

import re
from collections import Counter

from tests.commitments.oracle import DAY, Chore, Deadline, Dose, Event
from tests.commitments.steps import read_instant

AGENDA_KIND = {Deadline: "due", Event: "event"}


class Comparisons:
    """A part of `Commitments`, whose `oracle`, `product`, `task_ids` and `life` it uses."""

    def _agree(self, view, shown, promised):
        if (shown := Counter(shown)) != (promised := Counter(promised)):
            extra, lacking = (
                [" ".join(map(str, row)) for row in rows] for rows in (shown - promised, promised - shown)
            )
            raise AssertionError(f"{view}: has {extra}, and lacks {lacking}")

    def _check_sent(self):
        sent, promised = self.product.sent, self.oracle.sent
        self.life.story += [f"{at:%m-%d %H:%M:%S} UTC, in the chat: {title} rang" for at, title, n, _ in sent if not n]
        self._agree("sent", (row[:3] for row in sent), (row[:3] for row in promised))
        for *send, ring in promised:
            if len(ids := [row[3] for row in sent if list(row[:3]) == send]) == 1:
                ring.message = ids[0]
        sent.clear()
        promised.clear()

    def _check_receipt(self, task, html, snoozed=None):
        """`html` is the receipt less its heading."""
        if any(title == task.title for _, title, *_ in self.oracle.sent):
            return  # It rings at once.
        lines = html.splitlines()
        bells = [line for line in lines if "🔔" in line]
        rings = task.will_ring() if task in self.tasks() else []
        if snoozed in rings and not bells:  # The receipt for a snooze is about that ring.
            bells, rings = lines, [snoozed]
        named = re.findall(r"(\d{4}-\d\d-\d\d)\D+(\d\d:\d\d)", "".join(bells))
        walls = [ring.at.astimezone(self.oracle.zone) for ring in rings[:1]]
        self._agree(f"receipt {html!r}", named[:1], [(f"{wall:%Y-%m-%d}", f"{wall:%H:%M}") for wall in walls])

    def _check_pending(self):
        first = {}
        for one in self.product.pending():
            if one.at > self.oracle.now:
                first.setdefault(one.title, one.at)
        promised = [(task.title, ring.at) for task in self.tasks() for ring in task.will_ring()[:1]]
        self._agree("/reminders", first.items(), promised)

    def _check_detail(self, task):
        detail = self.product.tool("get_task_detail", task_id=self.task_ids[task])
        shown = [(task.title, read_instant(at)) for at in detail["remind_at"][:1]]
        self._agree("detail", shown, [(task.title, ring.at) for ring in task.will_ring()[:1]])
        if task.stock is not None:
            shown = (task.title, int(detail["stock"]["count"]), str(detail["stock"]["lasts_until"]))
            self._agree("stock", [shown], [(task.title, max(task.stock, 0), str(task.lasts_until()))])

    def _check_history(self):
        today, since, until = self.oracle.today, self.oracle.midnight(-3), self.oracle.midnight(1)
        found = self.product.tool("get_history", since=str(today - 3 * DAY), until=str(today))["occurrences"]
        events = {task.title for task in self.tasks() if isinstance(task, Event)}

        def counted(rows):
            return [row for row in rows if since <= row[1] < until and (row[0] not in events or row[2] == "done")]

        shown = ((one["title"], read_instant(one["at"]), one["outcome"]) for one in found)
        promised = (
            (task.title, one.at, one.outcome)
            for task, one in self._occurrences()
            if one.has_come_due or one.outcome != "paused"  # Until then, the pause may yet be cut short.
        )
        self._agree("history", counted(shown), counted(promised))

    def _check_agenda(self):
        """An event or a deadline is listed at its own time, and its default ring is not."""
        now, until = self.oracle.now, self.oracle.midnight(2)
        found = self.product.tool("get_upcoming_schedule", days=2)["items"]
        shown = [(one["title"], read_instant(one["at"]), one["kind"]) for one in found]
        promised = [
            (task.title, one.at, AGENDA_KIND[type(task)])
            for task, one in self._occurrences()
            if type(task) in AGENDA_KIND and one.outcome not in ("skipped", "paused")
        ]
        for task in self.tasks():
            is_reminder = isinstance(task, Dose | Chore)
            rings = (ring for ring in task.will_ring() if is_reminder or ring.is_snoozed or ring.is_again)
            promised += [(task.title, ring.at, "reminder") for ring in rings]
        self._agree("agenda", *([row for row in rows if now < row[1] < until] for rows in (shown, promised)))

    def _occurrences(self):
        return [(task, one) for task in self.tasks() for one in task.occurrences if one.is_promised]
