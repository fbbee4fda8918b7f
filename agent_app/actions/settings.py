"""Changing settings, with its receipt and Undo."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.actions.dose_gaps import advice, dose_warnings
from agent_app.actions.receipts import receipt_issue, undo_step
from agent_app.toolkit.action import Action
from agent_app.toolkit.plain_json import jsonable
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.services import settings_update
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import Conflict
from amaya_site.events.services import event_record
from amaya_site.hours import hours_text
from amaya_site.text import labelled, shorten, when_text
from schedule_app.channels.markup import bold, escape
from schedule_app.reminders.steps import OWN_STEPS, ladder_lines, read_steps
from schedule_app.rings.pending import pending_reminders
from schedule_app.states import Status

_SHOWN_AS = {"language_is_fixed": "language", "latitude": "city", "longitude": "city"}
_SWITCH_WORDS = {
    "auto": ("auto", "automatic", "自动"),
    "on": ("on", "开", "开启"),
    "off": ("off", "no", "never", "关", "关闭", "不要"),
}


def settings_apply(action: Action, changes: dict[str, Any], *, heading: str = "") -> None:
    """Changes settings and issues the receipt."""
    for name in OWN_STEPS.values():
        if changes.get(name):
            read_steps(changes[name])
    warnings = zone_warnings(changes.get("timezone", ""), action.now)
    if previous := settings_update(changes=changes, now=action.now):
        event_record("settings_changed", at=action.now, settings=sorted(previous))
        after = {name: getattr(current_user(), name) for name in previous}
        shown = dict.fromkeys(_SHOWN_AS.get(name, name) for name in previous)
        lines = [setting_line(name) for name in shown]
        if previous.keys() & {"timezone", "default_hour"}:
            lines += _next_ring_lines(action.now)
        if previous.keys() & {"push", "ladder", *OWN_STEPS.values()}:
            lines += map(escape, ladder_lines())
        lines += [escape(f"⚠️ {warning}") for warning in warnings]
        data = jsonable({"before": previous, "after": after})
        receipt_issue(
            action,
            "\n".join([escape(heading or _("⚙️ Settings changed")), *lines]),
            undo=restore_settings,
            undo_data=data,
        )


def zone_warnings(name: str, now: datetime) -> list[str]:
    """What changing to that zone now would do to the gaps between doses."""
    zone, user = find_zone(name), current_user()
    lines = dose_warnings(user.zone, ZoneInfo(zone), now) if zone and zone != user.timezone else []
    return [*lines, advice()] if lines else []


def _next_ring_lines(now: datetime) -> list[str]:
    coming = (one for one in pending_reminders(now, most=5) if one.status in (Status.PENDING, Status.SNOOZED))
    if (first := next(coming, None)) is None:
        return []
    details = {"when": when_text(max(first.at, now)), "title": shorten(first.title, 60)}
    return [escape(_("🔔 Next reminder: %(when)s, %(title)s") % details)]


def read_switch(text: str) -> str | None:
    """Which of "auto", "on" and "off" the text means, in either language."""
    word = text.strip().casefold()
    return next((switch for switch, words in _SWITCH_WORDS.items() if word in words), None)


def setting_line(name: str) -> str:
    user = current_user()
    value = getattr(user, f"get_{name}_display", lambda: jsonable(getattr(user, name)))()
    if name == "work_hours":
        value = hours_text(user.work_hours)
    if name == "city" and not value and user.latitude is not None:
        value = f"📍 {user.latitude}, {user.longitude}"
    if isinstance(value, bool):
        value = _("on") if value else "off"
    shown = {None: _("off"), "off": _("off"), "auto": _("automatic"), "": _("not set")}.get(value, value)
    label = str(User._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
    return labelled(escape(label[0].upper() + label[1:]), bold(shown))


@undo_step
def restore_settings(data: dict[str, Any], now: datetime) -> None:
    current_user().refresh_from_db()
    if any(jsonable(getattr(current_user(), name)) != value for name, value in data["after"].items()):
        raise Conflict(_("Those settings have changed since then, so I left them as they are."))
    settings_update(changes=data["before"], now=now)
