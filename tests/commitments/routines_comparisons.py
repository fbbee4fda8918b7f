"""Compares what routines add: the words of a dose's ring, stock, habits and the record for a doctor."""

import re

from tests.commitments.comparisons import AGENDA_KIND, Comparisons
from tests.commitments.oracle import DAY
from tests.commitments.routines_oracle import Habit, Medicine, NaggingDeadline
from tests.commitments.steps import read_instant

AGENDA_KIND |= {NaggingDeadline: "due"}


class RoutinesComparisons(Comparisons):
    """A part of `Routines`."""

    def _check_sent(self):
        promised, words = list(self.oracle.sent), self.product.words
        super()._check_sent()
        owners = {ring: (task, one) for task in self.all(Medicine) for one in task.occurrences for ring in one.rings}
        for *send, ring in promised:
            if ring in owners and len(said := words.get(tuple(send), ())) == 1:
                self._check_words(*owners[ring], *said[0])
        words.clear()

    def _check_words(self, task, one, html, buttons):
        dose, is_last = "".join(re.findall(r"\d+ (?:mg|tablets)", html)), bool(re.search("last dose|最后一", html))
        shown, promised = (
            (dose, is_last, "💊" in "".join(buttons)),
            (task.dose(one), task.is_last(one), task.is_medicine),
        )
        self._agree(f"dose, last dose and Taken in {html!r}", [shown], [promised])

    def _check_detail(self, task):
        super()._check_detail(task)
        if isinstance(task, Habit):
            self._check_habit(task, self.product.detail["habit"])
        elif task in self.doses():
            self._check_medicine(task, self.product.detail)

    def _check_habit(self, habit, shown):
        logs = habit.logs_in(habit.period(self.oracle.today))
        streak, best = habit.streaks(self.oracle.today)
        promised = {"times": habit.target, "per": habit.per, "done": len(logs), "streak": streak, "best_streak": best}
        promised["km"] = sum(one.amount for one in logs)
        shown["km"] = shown["amounts"].get("km", 0)
        self._agree(habit.title, [(name, shown[name]) for name in promised], promised.items())

    def _check_medicine(self, task, shown):
        self._agree(task.title, [(shown["medicine"], shown["priority"])], [(task.is_medicine, task.priority)])
        stock = shown["stock"] or {}
        left = None if task.stock is None else max(task.stock, 0)
        refill = self.oracle.refill_at(task) if isinstance(task, Medicine) else None
        shown_refill = stock.get("refill_at") and read_instant(stock["refill_at"])
        self._agree(f"stock and refill of {task.title}", [(stock.get("count"), shown_refill)], [(left, refill)])

    def _check_record(self):
        if not any(task.is_medicine for task in self.doses()):
            return
        rows, totals = self.product.record(self.oracle.today - 365 * DAY, self.oracle.today + 5 * DAY)
        shown = [(row["medicine"], row["planned_at"], row["outcome"], row["taken_at"]) for row in rows]
        self._agree("record", shown, self.oracle.record())
        counted = {(title, outcome): number for title, counts in totals.items() for outcome, number in counts.items()}
        self._agree("totals", [pair for pair in counted.items() if pair[1]], self.oracle.totals().items())

    def _occurrences(self):
        return [*super()._occurrences(), *((refill, refill.occurrences[0]) for refill in self.oracle.refills)]
