import sys
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.utils import translation

from agent_app.bot.front import run_front
from agent_app.llm import gateway
from amaya_site import health, logs
from amaya_site.accounts.services import terminal_language
from amaya_site.accounts.storage import ensure_ready
from amaya_site.jobs.registry import all_jobs
from amaya_site.runtime import web
from amaya_site.runtime.children import settle_proxies
from amaya_site.runtime.instance import be_the_only_runbot
from amaya_site.runtime.supervisor import Supervisor
from schedule_app.channels import telegram


class Command(BaseCommand):
    help = "Runs everything: Telegram (or the terminal chat), the reminders and the admin."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        translation.activate(terminal_language())
        if not settings.TELEGRAM_BOT_TOKEN:
            logs.quiet_console()
        settle_proxies()
        with be_the_only_runbot(), web.bind_admin_socket() as admin_socket:
            ensure_ready()
            health.report("started")
            web.announce()
            # Loaded before the processes fork, so that they share the memory and none starts cold.
            all_jobs()
            telegram.preload()
            code = Supervisor(front=lambda: run_front(admin_socket), prepare_slow=gateway.warm_up).run()
        sys.exit(code)
