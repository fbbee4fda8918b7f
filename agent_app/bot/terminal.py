"""The conversation in a terminal."""

import logging
import re
import select
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TextIO

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.bot.inbox import Lane, inbox_accept
from agent_app.bot.lanes import drain
from agent_app.conversation.incoming import Incoming
from amaya_site.accounts.base import new_id
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user, user_scope
from amaya_site.errors import Conflict, StorageError
from amaya_site.jobs.registry import Queue
from amaya_site.jobs.worker import run_due_jobs
from amaya_site.runtime.instance import runbot_is_running
from amaya_site.text import storable
from schedule_app import outbox
from schedule_app.channels.terminal import TerminalChat, occupy_terminal
from schedule_app.models import Channel
from schedule_app.reminders import sending
from schedule_app.reminders.messages import bundle_message

logger = logging.getLogger(__name__)

CHECK_EVERY_SECONDS = 0.2


def chat(*, find_user: Callable[[], User], keyboard: TextIO = sys.stdin, screen: TextIO = sys.stdout) -> None:
    """Runs until the input ends. With no user yet, one is made by the first line, and not by merely starting."""
    lines: Iterator[str] = filter(None, (storable(line).strip().lstrip("\ufeff") for line in keyboard))
    if _keyboard_spoke_first(keyboard):
        if (first := next(lines, None)) is None:
            return
        lines = chain([first], lines)
    user = find_user()
    try:
        with user_scope(user, actor="bot"), occupy_terminal() as alone:
            if not alone:
                raise Conflict(_("This user's chat is already open in another terminal."))
            _Session(screen, is_live=keyboard.isatty()).run(lines)
    except DatabaseError as error:
        raise StorageError(f"{user.database_file} cannot be used: {error}.") from error


def _keyboard_spoke_first(keyboard: TextIO) -> bool:
    """False as soon as there is a user, whom a command run beside this one may make and set a reminder for."""
    while not User.objects.exists():
        if select.select([keyboard], [], [], CHECK_EVERY_SECONDS)[0]:
            return True
    return False


class _Session:
    """Piped lines are answered one by one. Someone at a live keyboard can go on typing, /stop for instance."""

    def __init__(self, screen: TextIO, *, is_live: bool) -> None:
        self._is_live = is_live
        self._turns: list[threading.Thread] = []
        self._chat = TerminalChat(screen)
        self._opened_at = timezone.now()
        self._showing = threading.Lock()
        self._ended = threading.Event()

    def run(self, lines: Iterable[str]) -> None:
        self._show_news()
        watcher = threading.Thread(target=self._watch, args=(current_user().pk,), daemon=True)
        watcher.start()
        try:
            self._answer()  # Whatever an earlier terminal left unfinished.
            for line in lines:
                with user_scope(User.objects.get(pk=current_user().pk)), outbox.replying_on(Channel.TERMINAL):
                    inbox_accept(self._read(line), now=timezone.now())
                self._answer()
            for turn in self._turns:
                turn.join()
        finally:
            self._ended.set()
            watcher.join(settings.EMAIL_TIMEOUT)

    def _read(self, line: str) -> Incoming:
        external_id, now = f"terminal:{new_id()}", timezone.now()
        if number := re.fullmatch(r"/([0-9]{1,9})", line):
            button = self._chat.button(int(number[1]))
            return Incoming(external_id, Channel.TERMINAL, now, press=button.data if button else line)
        return Incoming(external_id, Channel.TERMINAL, now, text=line)

    def _answer(self) -> None:
        self._drain(current_user().pk, Lane.QUICK)
        if self._is_live:
            self._turns = [turn for turn in self._turns if turn.is_alive()]
            self._turns.append(threading.Thread(target=self._drain, args=(current_user().pk, Lane.TURN), daemon=True))
            self._turns[-1].start()
        else:
            self._drain(current_user().pk, Lane.TURN)

    def _drain(self, user_id: str, lane: Lane) -> None:
        with user_scope(User.objects.get(pk=user_id), actor="bot"):
            drain(Channel.TERMINAL, lane)
            with self._showing:
                outbox.flush(Channel.TERMINAL, self._chat)

    def _watch(self, user_id: str) -> None:
        while not self._ended.wait(CHECK_EVERY_SECONDS):
            try:
                with user_scope(User.objects.get(pk=user_id), actor="scheduler"):
                    self._show_news()
            except Exception:
                logger.exception("Cannot check for reminders")
                self._ended.wait(5)

    def _show_news(self) -> None:
        if not runbot_is_running():
            run_due_jobs(Queue.REMINDERS)
        with self._showing:
            outbox.flush(Channel.TERMINAL, self._chat)
            while sending.waiting_deliveries(Channel.TERMINAL).exists() and sending.send_next(
                Channel.TERMINAL, lambda bundle: self._chat.send(bundle_message(bundle)), awake_since=self._opened_at
            ):
                pass
