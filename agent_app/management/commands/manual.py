import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import translation
from django.utils.translation import gettext as _

from agent_app.llm.manual import console_lock
from agent_app.llm.manual_console import Console
from amaya_site.accounts.services import language_from_code


class Command(BaseCommand):
    help = "Shows each request to the model, and takes your answer in its place. Run Amaya with LLM_PROVIDER=manual."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        with translation.override(language_from_code(os.environ.get("LANG", ""))), console_lock() as won:
            if not won:
                raise CommandError(_("Another terminal is already answering as the model."))
            Console(sys.stdin, self._show).run()

    def _show(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()  # Whatever reads the other end of a pipe must see the request before it can answer.
