"""The entry point behind both `manage.py` and the installed `amaya` command."""

import gc
import io
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from amaya_site.errors import AmayaError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "amaya_site.settings")
    os.umask(0o077)  # Everything that Amaya writes is somebody's private life.
    gc.set_threshold(20_000)  # Start-up makes a great many objects and hardly any garbage.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # Its own command line, which would load rich.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # Whatever the locale, Chinese must get in and out.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # Django would swallow a bad setting here, and raise it later as a traceback.
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, AmayaError) as error:
        sys.exit(str(error))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
