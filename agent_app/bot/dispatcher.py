"""Runs lanes on threads: one at a time for each user and lane, and many users at once."""

import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.db import DatabaseError

from agent_app.bot.inbox import Lane
from agent_app.models import InboxEntry
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_user, active_users
from amaya_site.runtime.threads import loading
from schedule_app.models import Channel

logger = logging.getLogger(__name__)

THREADS = {Lane.QUICK: 16, Lane.TURN: 100}
RETRY_SECONDS = 3
_QUICK_ANSWER_SECONDS = 0.05


class Dispatcher:
    def __init__(self) -> None:
        self._pools = {lane: ThreadPoolExecutor(count, thread_name_prefix=lane) for lane, count in THREADS.items()}
        self._lock = threading.Lock()
        self._running: dict[tuple[str, Lane], bool] = {}  # True when more has arrived since the run began.
        self._latest_run: Future[None] | None = None

    def kick(self, user: User, lane: Lane) -> None:
        with self._lock:
            is_running = (user.pk, lane) in self._running
            self._running[user.pk, lane] = is_running
        if not is_running:
            self._latest_run = self._pools[lane].submit(self._run, user, lane)

    def wait_for_quick_answer(self) -> None:
        """Between polls: a quick answer then need not share the interpreter with one, and a crowd needs fewer."""
        if self._latest_run:
            wait([self._latest_run], _QUICK_ANSWER_SECONDS)

    def resume(self) -> None:
        """Picks up whatever a crash left in anyone's inbox."""
        for user in active_users():
            try:
                with user_scope(user):
                    waiting = InboxEntry.objects.filter(handled_at_utc=None, channel=Channel.TELEGRAM)
                    lanes = set(waiting.values_list("lane", flat=True))
            except DatabaseError as error:
                logger.error("Cannot read the inbox of user %s: %s", user.pk, error)
                continue
            for lane in lanes:
                self.kick(user, Lane(lane))
            time.sleep(0)  # Lets the threads that are answering people go first.

    def _run(self, user: User, lane: Lane) -> None:
        while True:
            try:
                with loading:  # The whole conversation, which the first poll need not wait for.
                    from agent_app.bot.lanes import drain
                if current := active_user(user.pk):
                    with user_scope(current):
                        drain(Channel.TELEGRAM, lane, sweep_follows=True)
            except Exception as error:
                is_expected = isinstance(error, DatabaseError | OSError)
                logger.error("The inbox of user %s has to wait: %s", user.pk, error, exc_info=not is_expected)
                threading.Timer(RETRY_SECONDS, self.kick, (user, lane)).start()
            with self._lock:
                if not self._running.pop((user.pk, lane)):
                    return
                self._running[user.pk, lane] = False
