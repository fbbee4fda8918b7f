"""Amaya as the routines machine drives it: with the job for refills and nudges, and with the words of each ring."""

import csv
import io
import re
from unittest import mock

from django.utils import timezone

from agent_app.transfer.writers.dose_record import dose_record
from amaya_site.accounts.scope import user_scope
from schedule_app import outbox
from schedule_app.reminders.messages import bundle_message
from tests.commitments.product import Product

_TITLE = re.compile(r"Task \d+")


class RoutinesProduct(Product):
    jobs = (*Product.jobs, "routines")

    def __init__(self, now, zone):
        super().__init__(now, zone)
        self.words = {}  # By when, title and step: the text and buttons of each message that is no digest.
        self.detail = None  # The last that was asked for.
        self._post = outbox.post
        self._patches.enter_context(mock.patch.object(outbox, "post", self._record_nudge))

    def tool(self, name, /, **arguments):
        result = super().tool(name, **arguments)
        if name == "get_task_detail":
            self.detail = result
        elif name == "get_history":
            for one in result["occurrences"]:
                one["title"] = _in_no_language(one["title"])
        return result

    def record(self, first, last):
        """The rows of the doctor's CSV, and the totals of the page."""
        with user_scope(self.user):
            record = dose_record(first=first, last=last, now=timezone.now())
            rows = csv.DictReader(io.StringIO(record.file("csv").decode("utf-8-sig")))
        return list(rows), {task.title: record.totals(task) for task in record.tasks}

    def _record(self, bundle):
        self.sent += [(timezone.now(), _in_no_language(one.item.title), one.step, one.item_id) for one in bundle]
        if len(bundle) == 1:
            message = bundle_message(bundle)
            labels = [button.label for row in message.buttons for button in row]
            self.words.setdefault(self.sent[-1][:3], []).append((message.html, labels))

    def _record_nudge(self, message, **options):
        if any(button.data.startswith("habit_did:") for row in message.buttons for button in row):
            self.sent.append((timezone.now(), f"Nudge {_TITLE.search(message.html)[0]}", 0, ""))
        self._post(message, **options)


def _in_no_language(title):
    refill = re.fullmatch(r".*(Task \d+)\D+(\d+).*", title)
    return f"Refill {refill[1]}, {refill[2]} left" if refill else title
