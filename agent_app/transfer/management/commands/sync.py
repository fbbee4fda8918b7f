import getpass
import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync import calendars
from agent_app.transfer.sync.accounts import account_add
from agent_app.transfer.sync.running import calendar_sync
from amaya_site.accounts.commands import UserCommand
from amaya_site.errors import AmayaError

Mode = SyncedCalendar.Mode


class Command(UserCommand):
    help = "Syncs every CalDAV calendar now, or adds or removes one."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        action = parser.add_mutually_exclusive_group()
        action.add_argument(
            "--add", metavar="URL", help="a calendar, or a whole account; reads the password from stdin"
        )
        action.add_argument("--remove", metavar="ID", help="stop syncing it; both sides keep their entries")
        parser.add_argument("--username", default="", metavar="NAME")
        parser.add_argument("--list", default="", metavar="NAME", help="by default, named after the calendar")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--two-way", action="store_true", help="also write changes to the server")
        mode.add_argument("--plan", action="store_true", help="only write the accepted plan to it")

    def handle_user(self, **options: Any) -> None:
        if options["add"]:
            self._add(options)
        elif any(options[name] for name in ("username", "list", "two_way", "plan")):
            raise CommandError("--username, --list, --two-way and --plan go with --add.")
        elif options["remove"]:
            calendars.calendar_remove(calendar=calendars.calendar_get(options["remove"]), now=timezone.now())
        else:
            self._sync_all()
        lines = [f"{one.pk} {calendars.calendar_status(one)}" for one in SyncedCalendar.objects.all()]
        self.stdout.write("\n".join(lines) or "No CalDAV calendar has been added. See --add.")

    def _add(self, options: dict[str, Any]) -> None:
        password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
        now, mode = timezone.now(), Mode.PLAN if options["plan"] else Mode.TWO_WAY if options["two_way"] else ""
        found = account_add(url=options["add"], username=options["username"], password=password, now=now)
        if len(found) > 1 and (options["list"] or options["plan"]):
            choices = "".join(f"\n  {one.url}  {one.name}" for one in found)
            raise CommandError(f"--list and --plan need the address of one calendar:{choices}")
        is_new_password = any(one.mode for one in found) and not (mode or options["list"])
        for one in () if is_new_password else found:
            if one.mode != Mode.PLAN or len(found) == 1:
                chosen = mode or (Mode.TWO_WAY if one.mode == Mode.TWO_WAY else Mode.READ_ONLY)
                calendars.calendar_map(calendar=one, mode=chosen, list_name=options["list"], now=now)

    def _sync_all(self) -> None:
        failures = []
        for calendar in SyncedCalendar.objects.exclude(mode=""):
            try:
                sync = calendar_sync(calendar=calendar, now=timezone.now())
            except AmayaError as error:
                failures.append(f"{calendar.pk} {calendar.name}: {error}")
            else:
                sent = _("Changes sent to the server: %(count)d") % {"count": sync.sent}
                self.stdout.write("\n  ".join([*sync.report.lines(), sent]))
        if failures:
            raise CommandError("\n".join(failures))
