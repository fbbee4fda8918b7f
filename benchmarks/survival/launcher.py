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


def _shift_clock() -> None:
    with Path(os.environ["CLOCK_OFFSET_FILE"]).open("r+b") as file:
        offset = mmap.mmap(file.fileno(), 8)
    true_time = time.time
    time.time = lambda: true_time() + struct.unpack("d", offset)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)


class _Report:
    """Opens just before a message leaves, and closes once Amaya has stored what came of it."""

    def __init__(self) -> None:
        self.began, self.ending = time.monotonic(), ""
        self.subjects: list[dict[str, str]] = []

    @contextmanager
    def sending(self, key: str, deliveries: Sequence[Any] = ()) -> Iterator[None]:
        carried = [{"delivery": one.pk, "item": one.item_id, "title": one.item.title} for one in deliveries]
        self.subjects = [{"key": key, **one} for one in carried] or [{"key": key}]
        self._write()
        try:
            yield
        except Exception as error:
            self.ending = "timed out" if _is_timeout(error) else "failed"
            raise
        self.ending = "sent"

    def __enter__(self) -> "_Report":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.subjects:
            self._write()

    def _write(self) -> None:
        """A line at a time, since only short writes to a pipe are kept whole."""
        state = {"ending": self.ending, "process": os.getpid(), "began": self.began}
        with Path(os.environ["ATTEMPTS_PIPE"]).open("wb", buffering=0) as pipe:
            for subject in self.subjects:
                pipe.write(f"{json.dumps(subject | state)}\n".encode())


def _is_timeout(error: BaseException | None) -> bool:
    """Each library has a class of its own for it."""
    return error is not None and ("Timeout" in type(error).__name__ or _is_timeout(error.__context__))


def _report_reminders(sending: Any) -> None:
    send_next = sending.send_next

    def reported_send_next(channel: str, send: Callable[[Any], Any], **options: Any) -> Any:
        def reported_send(bundle: Any) -> Any:
            with report.sending(bundle[0].bundle_id, bundle):
                return send(bundle)

        with _Report() as report:
            return send_next(channel, reported_send, **options)

    sending.send_next = reported_send_next


def _report_contact_messages(sending: Any) -> None:
    send_next, send = sending.send_next, sending._by_telegram

    def reported_send_next(**options: Any) -> None:
        def reported_send(message: Any) -> None:
            with report.sending(sending.text_for_contact(message)):
                send(message)

        sending._by_telegram = reported_send  # A worker runs one job at a time.
        with _Report() as report:
            send_next(**options)

    sending.send_next = reported_send_next


def main() -> None:
    _shift_clock()
    django.setup()
    from amaya_site import cli
    from schedule_app.contacts import sending as to_contacts
    from schedule_app.reminders import sending as to_users

    _report_reminders(to_users)
    _report_contact_messages(to_contacts)
    cli.main()


if __name__ == "__main__":
    main()
