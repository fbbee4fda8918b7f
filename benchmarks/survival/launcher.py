"""Runs a management command on a clock that the run can shift, and has it report each try at a send.

The wall clock is off by the seconds stored in CLOCK_OFFSET_FILE. Reports go to ATTEMPTS_PIPE, which is a pipe so that
they outlast a kill and get past a full disk.
"""

import json
import mmap
import os
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import django
from django.utils import timezone

_APPRISE_TIMEOUT_SECONDS = 4


def _shift_clock() -> None:
    with Path(os.environ["CLOCK_OFFSET_FILE"]).open("r+b") as file:
        offset = mmap.mmap(file.fileno(), 8)
    true_time = time.time
    time.time = lambda: true_time() + struct.unpack("d", offset)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)


class _Report:
    """Opens just before a message leaves, and closes once Amaya has stored what came of it."""

    def __init__(self, **about: object) -> None:
        self.began, self.ending, self._about = time.monotonic(), "", about
        self.subjects: list[dict[str, str]] = []

    @contextmanager
    def sending(self, key: str, deliveries: Sequence[Any] = ()) -> Iterator[None]:
        carried = [{"delivery": one.pk, "item": one.item_id, "title": one.item.title} for one in deliveries]
        self.subjects = [{"key": key, **one} for one in carried] or [{"key": key}]
        self._write()
        left_at = time.monotonic()
        try:
            yield
        except Exception as error:
            # Apprise says only that it failed, so its timeout shows in how long that took.
            was_slow = self._about.get("channel") == "apprise" and time.monotonic() - left_at > _APPRISE_TIMEOUT_SECONDS
            self.ending = "timed out" if was_slow or _is_timeout(error) else "failed"
            raise
        self.ending = "sent"

    def __enter__(self) -> "_Report":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.subjects:
            self._write()

    def _write(self) -> None:
        state = {"ending": self.ending, "process": os.getpid(), "began": self.began, **self._about}
        _tell([subject | state for subject in self.subjects])


def _tell(reports: Sequence[dict[str, Any]]) -> None:
    """A line at a time, since only short writes to a pipe are kept whole."""
    with Path(os.environ["ATTEMPTS_PIPE"]).open("wb", buffering=0) as pipe:
        for report in reports:
            pipe.write(f"{json.dumps(report)}\n".encode())


def _is_timeout(error: BaseException | None) -> bool:
    """Each library has a class of its own for it."""
    return error is not None and ("Timeout" in type(error).__name__ or _is_timeout(error.__context__))


def _report_reminders(sending: Any) -> None:
    send_next = sending.send_next

    def reported_send_next(channel: str, send: Callable[[Any], Any], **options: Any) -> Any:
        def reported_send(bundle: Any) -> Any:
            with report.sending(bundle[0].bundle_id, bundle):
                return send(bundle)

        with _Report(channel=channel) as report:
            return send_next(channel, reported_send, **options)

    sending.send_next = reported_send_next


def _report_contact_messages(sending: Any) -> None:
    send_next, by_mail, by_telegram = sending.send_next, sending._by_email, sending._by_telegram

    def reported_send_next(*, by_email: bool) -> None:
        def reported_send(message: Any) -> None:
            with report.sending(sending.text_for_contact(message)):
                (by_mail if by_email else by_telegram)(message)

        sending._by_email = sending._by_telegram = reported_send  # A worker runs one job at a time.
        with _Report(by_email=by_email) as report:
            send_next(by_email=by_email)

    sending.send_next = reported_send_next


def _report_acknowledgments(push_follow_up: Any) -> None:
    acknowledge = push_follow_up.deliveries_acknowledge

    def reported_acknowledge(deliveries: Sequence[Any], **options: Any) -> None:
        acknowledge(deliveries, **options)
        _tell([{"acknowledged": deliveries[0].bundle_id, "at": time.monotonic()}])

    push_follow_up.deliveries_acknowledge = reported_acknowledge


def main() -> None:
    _shift_clock()
    django.setup()
    from amaya_site import cli
    from schedule_app.contacts import sending as to_contacts
    from schedule_app.reminders import push_follow_up
    from schedule_app.reminders import sending as to_users

    _report_reminders(to_users)
    _report_contact_messages(to_contacts)
    _report_acknowledgments(push_follow_up)
    cli.main()


if __name__ == "__main__":
    main()
