"""The entry point behind both `manage.py` and the installed `amaya` command."""

import gc
import io
import os
import sys
from importlib import import_module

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
        if sys.argv[1:2] == ["runbot"]:
            _import_telegram_without_passport()
        execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, AmayaError) as error:
        sys.exit(str(error))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)


def _import_telegram_without_passport() -> None:
    """If `cryptography` is installed, the library loads it for Telegram Passport alone, at a cost of some 5 MiB."""
    is_loaded = sys.modules.setdefault("cryptography", None)  # type: ignore[arg-type]
    import_module("telegram")
    if not is_loaded:
        del sys.modules["cryptography"]
