import os
import subprocess
import sys
import tempfile
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.utils import timezone

from agent_app.demo.people import demo_create
from amaya_site.accounts.storage import ensure_ready

# All that the demonstration inherits. With no token, key or mail server among them, it can write to nobody.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TERM", "TZ", "TIME_ZONE", "PYTHONPATH")
_AMAYA = [sys.executable, "-c", "from amaya_site.cli import main; main()"]


class Command(BaseCommand):
    help = "Runs Amaya on sample data, in a temporary folder and with none of your keys, so you can look around."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8001", help="where to serve the admin (%(default)s)")
        parser.add_argument("--fill", action="store_true", help="only fill the data folder, which must have no users")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["fill"]:
            ensure_ready()
            demo_create(now=timezone.now())
            return
        inherited = {
            name: value for name, value in os.environ.items() if name in _INHERITED or name.endswith("_API_URL")
        }
        with tempfile.TemporaryDirectory(prefix="amaya-demo-") as folder:
            own = {"AMAYA_DATA_DIR": folder, "AMAYA_ENV_FILE": os.devnull, "ADMIN_BIND": options["bind"]}
            self.stdout.write(f"Making sample data in {folder}. It is deleted when you press Ctrl-D.")
            self.stdout.flush()
            for command, quiet in ((["demo", "--fill"], {"LOG_LEVEL": "warning"}), (["runbot"], {})):
                run = subprocess.run(
                    [*_AMAYA, *command], env=inherited | own | quiet, cwd=settings.BASE_DIR, check=False
                )
                if run.returncode:
                    sys.exit(run.returncode)
