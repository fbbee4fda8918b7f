"""Collects what Amaya's processes report, through `launcher.py`, about each try at a send."""

import json
import os
import threading
from collections import defaultdict

from benchmarks.survival.record import CONTACT, EMAIL_CONTACT, Attempt
from tests.support.runbot import Installation


class Attempts:
    def __init__(self, amaya: Installation) -> None:
        self.latest: dict[str, Attempt] = {}  # By key.
        self.items: dict[tuple[str, str], str] = {}  # The id of each reminder, by its message's key and its title.
        self.acknowledged_at: dict[str, float] = {}  # By key: when an acknowledgment in Pushover had been stored.
        self._reports: dict[tuple[str, int, float], Attempt] = {}
        path = amaya.env["ATTEMPTS_PIPE"] = str(amaya.data_dir.parent / "attempts")
        os.mkfifo(path)
        threading.Thread(target=self._listen, args=(os.open(path, os.O_RDWR),), daemon=True).start()

    def __len__(self) -> int:
        return len(self._reports)

    def by_delivery(self) -> dict[str, list[Attempt]]:
        """Messages to contacts are under the empty id."""
        found = defaultdict(list)
        for (delivery, _process, _began), attempt in self._reports.copy().items():
            found[delivery].append(attempt)
        return found

    def _listen(self, pipe: int) -> None:
        for report in map(json.loads, os.fdopen(pipe)):
            if "acknowledged" in report:
                self.acknowledged_at.setdefault(report["acknowledged"], report["at"])
                continue
            contact = EMAIL_CONTACT if report.get("by_email") else CONTACT
            attempt = Attempt(report["key"], report["ending"], report["process"], report["began"], contact)
            self._reports[report.get("delivery", ""), attempt.process, attempt.began] = attempt
            self.latest[attempt.key] = attempt
            if "item" in report:
                self.items[attempt.key, report["title"]] = report["item"]
