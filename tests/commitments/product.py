"""Amaya as the state machine drives it: real tools, files, wake-ups and jobs. Only the send to Telegram is replaced."""

import ast
from contextlib import ExitStack
from unittest import mock

import time_machine
from django.test import override_settings
from django.utils import timezone
from django_q.models import Schedule

from agent_app.actions.receipts import receipt_undo
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from agent_app.transfer.exporting import export
from agent_app.transfer.importing import import_file
from amaya_site.accounts.scope import user_connection, user_scope
from amaya_site.accounts.services import user_create, user_delete
from amaya_site.jobs.worker import run_job
from amaya_site.prepared import first, prepared
from schedule_app.channels import pacing
from schedule_app.reminders import sending
from schedule_app.rings.pending import pending_reminders

JOBS = ("day_scan", "reminders")
_MOST_JOBS = 2000


@prepared
def _soonest_wake_up(names):
    return Schedule.objects.filter(name__in=names).order_by("next_run")[:1]


@prepared
def _latest_receipt():
    return Receipt.objects.order_by("-created_at_utc", "-pk")[:1]


class Product:
    jobs = JOBS

    def __init__(self, now, zone):
        self.sent = []  # Each is when, the title, the step of the ladder, and the item's id.
        self._patches, self._account = ExitStack(), ExitStack()
        self.clock = self._patches.enter_context(time_machine.travel(now, tick=False))
        self._patches.enter_context(override_settings(TELEGRAM_BOT_TOKEN="1:unused"))
        self._patches.enter_context(mock.patch.object(sending, "by_telegram", self._record))
        self._patches.enter_context(mock.patch.object(pacing, "take_chat_turn", return_value=0))
        self._open_account(zone)

    def close(self):
        with self._patches:
            self._close_account()

    def tool(self, name, /, **arguments):
        with user_scope(self.user):
            outcome = run_tool(name, arguments, Action(timezone.now()))
        assert outcome.ok, f"{name} was refused: {outcome.error}"
        return outcome.result

    def last_receipt(self):
        with user_scope(self.user):
            return _latest_receipt()[0]

    def undo(self, receipt):
        with user_scope(self.user):
            receipt_undo(receipt=receipt, now=timezone.now())
        return receipt.after_undo

    def pending(self):
        with user_scope(self.user):
            return pending_reminders(timezone.now())

    def move_house(self):
        """Exports everything, and imports it into a new account."""
        with user_scope(self.user):
            exported = export("json", now=timezone.now())
        self._close_account()
        self._open_account(self.user.timezone)
        with user_scope(self.user):
            import_file(content=exported.content, name=exported.file_name, now=timezone.now())

    def run_until(self, end):
        """Runs each job at the moment that its stored wake-up names, so a lost wake-up is a lost ring."""
        names = [f"{job}:{self.user.pk}" for job in self.jobs]
        for _ in range(_MOST_JOBS):
            wake_up = first(_soonest_wake_up(names))
            # A wake-up can be some microseconds late, which is how priorities are ordered.
            if wake_up is None or wake_up.next_run.replace(microsecond=0) > end:
                self.clock.move_to(end)
                return
            self.clock.move_to(max(wake_up.next_run.replace(microsecond=0), timezone.now()))
            wake_up.delete()
            run_job(*ast.literal_eval(wake_up.args))
        raise AssertionError(f"{wake_up.name} keeps waking without getting anywhere")

    def _record(self, bundle):
        self.sent += [(timezone.now(), one.item.title, one.step, one.item_id) for one in bundle]

    def _open_account(self, zone):
        self.user = user_create(telegram_user_id=1001, timezone=zone)
        self._account.enter_context(user_connection(self.user.database_alias))

    def _close_account(self):
        self._account.close()
        Schedule.objects.all().delete()
        user_delete(user=self.user)
