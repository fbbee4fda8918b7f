"""Log levels, rotation across processes, and the redaction of secrets."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import Any

from django.conf import settings

from amaya_site.files import file_lock

TRACE = 5
logging.addLevelName(TRACE, "TRACE")
logging.addLevelName(logging.CRITICAL, "FATAL")

MAX_FILE_BYTES = 5_000_000
FILES_KEPT = 5
_SHORTEST_SECRET = 6  # Blanking a placeholder key such as "k" would shred every line.
_SECRET_SHAPES = re.compile(
    r"\d{5,}(?::|%3A)[\w-]{30,}|\bsk-[\w*-]{12,}|(?<=;base64,)[A-Za-z0-9+/=]+|(?<=://)[^/\s:@]*:[^/\s@]+(?=@)"
    r"|\bamaya-[0-9a-f]{32}"  # An ntfy topic.
    r"|(?<=/calendar/)[^/\s]+/\S+|(?:(?<=/ack/)|(?<=/act/)|(?<=/contact/))\S{16,}"  # Addresses that need no login.
    r"|amaya_[0-9A-Z]{26}_[0-9a-f]+"  # An API token.
)


def redact(text: str, secrets: Iterable[str] | None = None) -> str:
    """Blanks the configured secrets, and anything shaped like a token, a key or inline media."""
    for secret in settings.SECRETS if secrets is None else secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[redacted]")
    return _SECRET_SHAPES.sub("[redacted]", text)


def preview(text: str, limit: int = 300) -> str:
    line = " ".join(text.encode(errors="replace").decode().split())
    return line if len(line) <= limit else f"{line[:limit]}…"


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class SharedRotatingHandler(WatchedFileHandler):
    """Whichever process finds the file full rotates it; the others notice and reopen."""

    def __init__(self, filename: Path) -> None:
        filename.parent.mkdir(exist_ok=True)
        super().__init__(filename, encoding="utf-8", delay=True, errors="backslashreplace")

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A full disk must not stop the work that was being logged.
            super().emit(record)
            if self.stream and self.stream.tell() > MAX_FILE_BYTES:
                self._rotate()

    def handleError(self, record: logging.LogRecord) -> None:
        """The default prints the record's arguments to stderr, unredacted."""

    def _rotate(self) -> None:
        current = Path(self.baseFilename)
        with file_lock(current.with_name(".rotation.lock")):
            if current.stat().st_size <= MAX_FILE_BYTES:
                return
            files = [current, *(current.with_suffix(f".{age}.log") for age in range(1, FILES_KEPT))]
            for newer, older in reversed(list(pairwise(files))):
                if newer.exists():
                    newer.replace(older)


def quiet_console() -> None:
    """Keeps routine lines out of a terminal that somebody is chatting in."""
    for handler in logging.getLogger().handlers:
        if handler.name == "console":
            handler.setLevel(logging.ERROR)


def configuration(folder: Path, level: str) -> dict[str, Any]:
    own = ("amaya_site", "tasks_app", "schedule_app", "agent_app")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"()": RedactingFormatter, "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
        "handlers": {
            "console": {"class": "logging.StreamHandler", "level": "INFO", "formatter": "plain"},
            "file": {"()": SharedRotatingHandler, "filename": folder / "amaya.log", "formatter": "plain"},
        },
        # Below WARNING, the HTTP libraries log URLs that hold the bot's token.
        "root": {"handlers": ["console", "file"], "level": "WARNING"},
        "loggers": {
            **{name: {"level": level} for name in own},
            "django": {"handlers": [], "level": "WARNING"},
            "django-q": {"handlers": ["console", "file"], "level": "WARNING", "propagate": False},
        },
    }
