"""The process of `runbot` that talks to people: Telegram or the terminal, and the admin."""

import gc
import logging
import socket
import sys
import threading
from importlib import import_module

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.bot import poller
from agent_app.bot.admission import Reception
from agent_app.bot.dispatcher import Dispatcher
from agent_app.bot.registry import all_commands
from agent_app.llm import gateway
from amaya_site.accounts.models import User
from amaya_site.accounts.selectors import owner_has_telegram
from amaya_site.accounts.services import invitation_create, user_for_operator
from amaya_site.jobs.sweep import SWEEP_EVERY_SECONDS, Sweep
from amaya_site.runtime import web
from amaya_site.runtime.threads import keep_connections, keep_running, loading
from amaya_site.thread_switching import stay_on_this_core
from schedule_app.channels.markup import from_markdown

logger = logging.getLogger(__name__)

_SPOOL_RETRY_SECONDS = 1
_IDLE_CONNECTIONS = 64


def run_front(admin_socket: socket.socket) -> None:
    keep_connections(_IDLE_CONNECTIONS)
    keep_running("admin", lambda: web.serve(admin_socket), pause_seconds=1)
    keep_running("sweep", Sweep().run, pause_seconds=SWEEP_EVERY_SECONDS)
    if settings.TELEGRAM_BOT_TOKEN:
        _run_telegram()
    else:
        _run_terminal()


def _run_telegram() -> None:
    username = poller.connect()
    if not owner_has_telegram():
        link = f"https://t.me/{username}?start={invitation_create(now=timezone.now(), for_owner=True)}"
        print(_("Open this one-time link to become the owner: %(link)s") % {"link": link}, flush=True)
    dispatcher = Dispatcher()
    reception = Reception(dispatcher.kick)
    polling = poller.Poller(reception.receive, after_batch=dispatcher.wait_for_quick_answer)
    with loading:
        polling.poll()
        logger.info("Listening on Telegram as @%s", username)
        _warm_up()
    stay_on_this_core()
    gc.freeze()  # A full collection of all that code would halt every turn for a tenth of a second.
    keep_running("spool", reception.retry_spooled, pause_seconds=_SPOOL_RETRY_SECONDS)
    for chore in (dispatcher.resume, poller.publish_commands):
        threading.Thread(target=chore, daemon=True).start()
    while True:
        polling.poll()


def _warm_up() -> None:
    """Does now the loading that the first message would otherwise wait for."""
    from agent_app.toolkit.registry import offered_tools
    from tasks_app.phrases import read_time

    import_module("agent_app.bot.lanes")
    from_markdown("")
    gateway.warm_up()
    offered_tools()
    all_commands()
    for sample in ("tomorrow at 9", "明天九点"):
        read_time(sample, now=timezone.localtime())


def _run_terminal() -> None:
    with loading:
        from agent_app.bot import terminal

    print(_("To add Telegram: get a token from @BotFather, and put TELEGRAM_BOT_TOKEN=… in .env."))
    if not gateway.model_is_configured():
        print(_("To add a model: put OPENAI_API_KEY=… in .env. See .env.example for other services."))
    print(_("Until then, chat here. Try: remind me in 1 minute to stretch"), end="\n\n", flush=True)
    terminal.chat(find_user=lambda: User.objects.filter(is_owner=True).first() or user_for_operator(None))
    print(_("Stopping: the terminal's input has ended, and there is no TELEGRAM_BOT_TOKEN."), file=sys.stderr)
