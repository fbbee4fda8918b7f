"""The lines of a receipt that describe a routine: its medicine mark, course, nagging and pause."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.text import when_text
from amaya_site.times import DAY, from_key, instant, placed
from schedule_app.rings.nagging import NIGHT_BEGINS, NIGHT_ENDS
from tasks_app.courses import last_dose_key, taper_text
from tasks_app.models import Priority, Task
from tasks_app.pauses import Pause, pause_ahead


def routine_lines(task: Task, now: datetime) -> list[str]:
    lines = [_("💊 Medicine")] if task.is_medicine else []
    if task.taper:
        lines.append(_("Doses × days: %(steps)s") % {"steps": taper_text(task.taper)})
    if key := last_dose_key(task):
        lines.append(_("Last dose: %(when)s") % {"when": when_text(placed(from_key(key), task.zone))})
    if task.nag_every_minutes:
        lines.append(_nag_text(task))
    if pause := pause_ahead(task, now):
        lines.append(f"⏸ {pause_text(pause)}")
    return lines


def pause_text(pause: Pause) -> str:
    since = when_text(timezone.localdate(pause.since) if _is_midnight(pause.since) else pause.since)
    if not pause.until:
        return _("Paused from %(since)s until you resume it") % {"since": since}
    until = when_text(timezone.localdate(pause.until) - DAY if _is_midnight(pause.until) else pause.until)
    return _("Paused from %(since)s through %(until)s") % {"since": since, "until": until}


def _is_midnight(at: datetime) -> bool:
    return at == instant(timezone.localdate(at))


def _nag_text(task: Task) -> str:
    details = {"minutes": task.nag_every_minutes, "begins": f"{NIGHT_BEGINS:%H:%M}", "ends": f"{NIGHT_ENDS:%H:%M}"}
    if task.priority == Priority.HIGH:
        return _("📣 I will ask every %(minutes)d min until it is done or skipped, at night too.") % details
    return _("📣 I will ask every %(minutes)d min until it is done or skipped, except %(begins)s–%(ends)s.") % details
