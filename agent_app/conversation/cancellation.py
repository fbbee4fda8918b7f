"""While a turn waits on a network, the user sees typing and can still stop it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from django.db.models import QuerySet

from amaya_site.accounts.scope import current_actor, current_user, user_database, user_scope
from schedule_app import outbox
from schedule_app.channels.routing import telegram_chat
from schedule_app.models import Channel

T = TypeVar("T")

STOP_CHECK_SECONDS = 0.2
TYPING_AFTER_SECONDS = 0.1  # A quicker answer would overtake the indicator, which would then linger.
TYPING_EVERY_SECONDS = 4  # Telegram shows it for five.


class Stopped(Exception):
    """The user has ended this turn, and has been told so."""


def require(unstopped: QuerySet) -> None:
    """`unstopped` holds a row until /stop is handled. Inside a transaction, the answer holds until the commit."""
    if not unstopped.exists():
        raise Stopped


def stoppably(work: Callable[[], T], unstopped: QuerySet | Callable[[], QuerySet]) -> T:
    """Runs `work` on a thread, because a request in flight cannot be called back, only left behind.

    A query is dear to build and seldom needed here, so `unstopped` may be a function that builds it.
    """
    outcome: Future[T] = Future()
    user, actor = current_user(), current_actor()

    def run() -> None:
        try:
            with user_scope(user, actor=actor):
                result = work()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)

    threading.Thread(target=run, name="waiting", daemon=True).start()
    checked = None
    while not wait([outcome], STOP_CHECK_SECONDS).done:
        if (version := _commits_by_others()) != checked:
            checked = version
            require(unstopped() if callable(unstopped) else unstopped)
    return outcome.result()


def _commits_by_others() -> int:
    """Changes whenever another connection commits, and is far cheaper to ask than the ORM."""
    with user_database().cursor() as cursor:
        return cursor.execute("PRAGMA data_version").fetchone()[0]


@contextmanager
def typing_shown() -> Iterator[None]:
    """On a thread of its own, so that a slow Telegram never delays the answer."""
    done = threading.Event()

    def repeat(show: Callable[[], None]) -> None:
        pause: float = TYPING_AFTER_SECONDS
        while not done.wait(pause):
            show()
            pause = TYPING_EVERY_SECONDS

    if outbox.reply_channel() == Channel.TELEGRAM:
        threading.Thread(target=repeat, args=[telegram_chat().show_typing], name="typing", daemon=True).start()
    try:
        yield
    finally:
        done.set()
