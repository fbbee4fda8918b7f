"""Reads settings from the environment, then `.env`, and names the one that is wrong."""

import io
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from amaya_site.decoding import detect_encoding

_COMMENT_LINES = re.compile(rb"^#[^\r\n]*", re.MULTILINE)


class SettingError(ImproperlyConfigured):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"Bad setting: {name} {problem}")


def load_dotenv(file: Path) -> None:
    """Fills in unset variables from `file`, however an editor saved it."""
    try:
        raw = file.read_bytes()
    except FileNotFoundError:
        return
    except OSError as error:
        raise SettingError(str(file), f"cannot be read: {error.strerror}.") from None
    # Comments are left out: one Chinese word in them would make the detector load 25 MB of tables.
    encoding = detect_encoding(_COMMENT_LINES.sub(b"", raw))
    values: dict[str, str] = {}
    for number, line in enumerate(raw.decode(encoding, errors="replace").splitlines(), start=1):
        try:
            values.update(_assignments(line))
        except ValueError:
            raise SettingError(f"{file.name}, line {number},", "is not of the form NAME=value.") from None
    # By way of bytes, since under an ASCII locale the environment would refuse anything else.
    environ.Env.read_env(io.StringIO(), **{name: os.fsdecode(value.encode()) for name, value in values.items()})


def _assignments(line: str) -> Iterator[tuple[str, str]]:
    """Uses python-dotenv's parser: its loader skips a bad line, and django-environ's logs it, secret and all."""
    from dotenv.parser import parse_stream

    if "\0" in line:
        raise ValueError
    # Backslashes are hidden from the parser, which would take those of "C:\new" for escapes.
    for name, value, _original, is_bad in parse_stream(io.StringIO(line.replace("\\", "\0"))):
        if name and name.isascii() and name.isidentifier() and value is not None:
            yield name, value.replace("\0", "\\")
        elif name or is_bad:
            raise ValueError


def text(name: str, default: str = "") -> str:
    """An empty value means unset. `Env.str` is avoided: it takes a leading `$` for another variable's name."""
    return os.environ.get(name, "").strip() or default


def number(name: str, default: float, *, minimum: float = 0) -> float:
    try:
        value = float(text(name, str(default)))
    except ValueError:
        value = math.nan
    if not minimum <= value <= 1e9:
        raise SettingError(name, f"must be a number from {minimum:g} to 1000000000, not {text(name)!r}.")
    return value


def integer(name: str, default: int, *, minimum: int = 0) -> int:
    value = number(name, default, minimum=minimum)
    if not value.is_integer():
        raise SettingError(name, f"must be a whole number, not {text(name)!r}.")
    return int(value)


def flag(name: str, *, default: bool = False) -> bool:
    yes, no = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
    return choice(name, (*no, *yes), "true" if default else "false") in yes


def choice(name: str, choices: Sequence[str], default: str) -> str:
    value = text(name).lower()
    if value and value not in choices:
        raise SettingError(name, f"must be one of {', '.join(choices)}, not {text(name)!r}.")
    return value or default


def path(name: str, default: str) -> Path:
    try:
        return Path(text(name, default)).expanduser()
    except RuntimeError:
        raise SettingError(name, f"names a home folder that does not exist: {text(name)!r}.") from None


def ids(name: str) -> list[int]:
    parts = [part for part in re.split(r"[,，;\s]+", text(name)) if part]
    if not all(part.isdecimal() for part in parts):
        raise SettingError(name, f"must be numeric ids separated by commas, not {text(name)!r}.")
    return [int(part) for part in parts]


def url(name: str, default: str = "", *, schemes: Sequence[str] = ("http", "https")) -> str:
    """The value is left out of the error, because a URL can hold a password."""
    value = text(name, default)
    try:
        parts = urlsplit(value)
        sound = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if value and not sound:
        raise SettingError(name, f"must be a URL with a host, starting with {' or '.join(f'{s}://' for s in schemes)}.")
    return value.rstrip("/")


def email_server(name: str) -> dict[str, Any]:
    value = url(name, schemes=("smtp", "smtps", "smtp+tls", "smtp+ssl"))
    if value.startswith("smtps:") and urlsplit(value).port == 465:
        value = value.replace("smtps:", "smtp+ssl:", 1)  # django-environ would try STARTTLS, which 465 never speaks.
    return environ.Env.email_url_config(value) if value else {}


def address(name: str, default: str) -> tuple[str, int]:
    host, _, port = text(name, default).rpartition(":")
    if not port.isdecimal() or not 0 < int(port) < 65536:
        raise SettingError(name, f"must look like {default}, not {text(name)!r}.")
    return host.strip("[]") or "127.0.0.1", int(port)


def zone(name: str) -> str:
    value = text(name)
    try:
        return ZoneInfo(value or tzlocal.get_localzone_name()).key
    except (KeyError, ValueError, TypeError, OSError):
        if value:
            raise SettingError(name, f"must be a time zone such as Asia/Shanghai, not {value!r}.") from None
        return "UTC"
