import os
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent_app.doctor.configuration import check_settings
from agent_app.doctor.findings import Finding
from agent_app.doctor.llm import check_embeddings, check_models, check_speech
from agent_app.doctor.lookups import check_lookups
from agent_app.doctor.mail import check_email
from agent_app.doctor.push import check_push
from agent_app.doctor.storage import check_data_folder, check_databases
from agent_app.doctor.tasks import check_tasks
from agent_app.doctor.telegram import check_telegram
from amaya_site.accounts.services import language_from_code
from amaya_site.logs import quiet_console, redact
from amaya_site.text import one_line


class Command(BaseCommand):
    help = "Tries the settings, the data folder and each configured service, and names the fix for whatever is wrong."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--mail-to", default="", metavar="ADDRESS", help="also send a test email")

    def handle(self, *args: Any, **options: Any) -> None:
        quiet_console()
        language = language_from_code(os.environ.get("LANG", ""))
        with translation.override(language), timezone.override(settings.DEFAULT_USER_TIME_ZONE):
            verdicts = []
            for finding in _examine(mail_to=options["mail_to"]):
                self._show(finding)
                verdicts.append(finding.verdict)
            counts = {"failures": verdicts.count("fail"), "warnings": verdicts.count("warn")}
            summary = _("Failures: %(failures)d. Warnings: %(warnings)d.") % counts
        if counts["failures"]:
            raise CommandError(summary)
        self.stdout.write(summary)

    def _show(self, finding: Finding) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "fail": self.style.ERROR}
        verdict = styles.get(finding.verdict, str)(f"{finding.verdict:<4}")
        self.stdout.write(f"{verdict}  {finding.subject}: {one_line(redact(finding.detail))}")
        if finding.fix:
            self.stdout.write(f"      → {finding.fix}")
        self.stdout.flush()


def _examine(*, mail_to: str) -> Iterator[Finding]:
    yield from check_settings()
    yield from check_data_folder()
    yield from check_databases()
    yield from check_tasks()
    yield from check_telegram()
    yield from check_models()
    yield from check_speech()
    yield from check_embeddings()
    yield from check_email(send_to=mail_to)
    yield from check_push()
    yield from check_lookups()
