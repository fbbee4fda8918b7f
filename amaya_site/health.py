"""How each part of Amaya last fared, shared between processes as small files."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.utils import timezone

from amaya_site.files import write_atomically
from amaya_site.logs import preview, redact

# `started` is stamped once by runbot, `bot` holds the bot's username, and `queue` beats while jobs can run.
Part = Literal["started", "bot", "polling", "queue", "model", "email"]
_FRESH = timedelta(seconds=30)


@dataclass(frozen=True)
class Report:
    ok: bool
    at: datetime
    detail: str = ""


def report(part: Part, *, ok: bool = True, detail: str = "") -> None:
    content = {"ok": ok, "at": timezone.now().isoformat(), "detail": preview(redact(detail))}
    with suppress(OSError):  # With the disk full, a stale report is itself the alarm.
        write_atomically(_file(part), json.dumps(content).encode(), durable=False)


def report_unless_fresh(part: Part, *, detail: str) -> None:
    """For a success that someone is waiting behind: reading the last report is far quicker than writing one."""
    last = latest(part)
    if not (last and last.ok and last.detail == detail and abs(timezone.now() - last.at) < _FRESH):
        report(part, detail=detail)


def latest(part: Part) -> Report | None:
    try:
        content = json.loads(_file(part).read_bytes())
    except (OSError, ValueError):
        return None
    return Report(content["ok"], datetime.fromisoformat(content["at"]), content["detail"])


def fault_note(task_id: str, *, until: datetime) -> None:
    """Lets `/healthz` know of a task that cannot ring, without opening every user's file."""
    with suppress(OSError):
        write_atomically(_faults() / task_id, until.isoformat().encode(), durable=False)


def fault_clear(task_id: str) -> None:
    with suppress(OSError):
        (_faults() / task_id).unlink()


def has_faults(now: datetime) -> bool:
    """A note that is not renewed lapses, since its task or its user may have been deleted."""
    for note in _faults().glob("*"):
        with suppress(OSError, ValueError):
            if now < datetime.fromisoformat(note.read_text()):
                return True
    return False


def _faults() -> Path:
    return settings.DATA_DIR / "run" / "health" / "faults"


def _file(part: Part) -> Path:
    return settings.DATA_DIR / "run" / "health" / f"{part}.json"
