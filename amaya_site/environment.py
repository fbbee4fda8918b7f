"""Reads settings from the environment, then `.env`, and names the one that is wrong."""

import io
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from amaya_site.decoding import decode_text

_ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(.*)", re.ASCII)
_QUOTED = re.compile(r"""(["'])(.*?)\1\s*(?:#.*)?""")


class SettingError(ImproperlyConfigured):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"Bad setting: {name} {problem}")


def load_dotenv(file: Path) -> None:
    """Fills in unset variables from `file`, however an editor saved it.

    django-environ reads only exact `KEY=value` lines and logs any other verbatim, secret and all.
    """
    try:
        raw = file.read_bytes()
    except FileNotFoundError:
        return
    except OSError as error:
        raise SettingError(str(file), f"cannot be read: {error.strerror}.") from None
    content = decode_text(raw, errors="replace")
    values = {}
    for number, line in enumerate(map(str.strip, content.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        if "\0" in line or not (assignment := _ASSIGNMENT.fullmatch(line)):
            raise SettingError(f"{file.name}, line {number},", "is not of the form NAME=value.")
        name, value = assignment.groups()
        quoted = _QUOTED.fullmatch(value)
        values[name] = quoted[2] if quoted else re.sub(r"(^|\s+)#.*", "", value)
    # By way of bytes, since under an ASCII locale the environment would refuse anything else.
    environ.Env.read_env(io.StringIO(), **{name: os.fsdecode(value.encode()) for name, value in values.items()})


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


def flag(name: str) -> bool:
    return choice(name, ("false", "no", "off", "0", "true", "yes", "on", "1"), "false") in ("true", "yes", "on", "1")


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
