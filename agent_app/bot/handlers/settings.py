"""/start and /settings."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.settings import setting_line, zone_warnings
from agent_app.bot.registry import Request, button, command
from agent_app.toolkit.runner import run_tool
from agent_app.tools.settings import SETTING_NAMES
from amaya_site.accounts.models import LadderPreset, Language, LanguageStyle
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.reminders.steps import ladder_lines

COMMON_ZONES = [
    ["Asia/Shanghai", "Asia/Tokyo"],
    ["Asia/Kolkata", "Australia/Sydney"],
    ["Europe/London", "Europe/Berlin"],
    ["America/New_York", "America/Chicago"],
    ["America/Denver", "America/Los_Angeles"],
]


@command("start", gettext_lazy("Say hello and check the time zone"), order=98)
def start_command(request: Request, text: str) -> Outgoing:
    greeting = _("Hello, I am Amaya. Tell me what you must do, and I will remind you until you answer.")
    buttons = [[Button(_("Yes, that is my time"), "zone_confirmed"), Button(_("Change time zone"), "zones")]]
    return Outgoing(f"{escape(greeting)}\n\n{_local_time(request.now)} {escape(_('Is that right?'))}", buttons)


@button("zone_confirmed")
def zone_confirmed(request: Request) -> None:
    tip = _(
        "Try “remind me in 5 minutes to stretch”. "
        "With /settings email you@example.com I can also email you when a reminder goes unanswered."
    )
    request.turn_to(Outgoing(f"{_local_time(request.now)}\n\n{escape(tip)}"))


@button("zones")
def offer_zones(request: Request) -> None:
    def choice(zone: str) -> Button:
        city = zone.rpartition("/")[2].replace("_", " ")
        return Button(f"{request.now.astimezone(ZoneInfo(zone)):%H:%M} {city}", f"zone:{zone}")

    text = _("Choose your time zone, or send any other like this: /settings timezone Europe/Paris")
    request.turn_to(Outgoing.plain(text, [[choice(zone) for zone in row] for row in COMMON_ZONES]))


@button("zone")
def choose_zone(request: Request, zone: str) -> None:
    _change(request, "timezone", zone, quietly=not zone_warnings(zone, request.now))
    zone_confirmed(request)


@command("settings", gettext_lazy("See and change your settings"), order=90)
def settings_command(request: Request, text: str) -> Outgoing | None:
    if not text:
        return _overview(request.now)
    name, value = [*text.replace("=", " ", 1).split(maxsplit=1), ""][:2]
    if name.lower() not in SETTING_NAMES or not value:
        usage = _("Send /settings, a name and a value. The names are: %(names)s.")
        raise InvalidInput(usage % {"names": ", ".join(SETTING_NAMES)})
    before = setting_line(name.lower())
    _change(request, name.lower(), "" if value == "-" else value)
    return Outgoing(setting_line(name.lower())) if setting_line(name.lower()) == before else None


@button("set")
def choose_setting(request: Request, name: str, value: str) -> None:
    _change(request, name, value, quietly=True)
    request.turn_to(_overview(request.now))


def _change(request: Request, name: str, value: str, *, quietly: bool = False) -> None:
    """`quietly` is for a button whose own message shows the result."""
    result = run_tool("update_settings", {name: value}, replace(request, sheet="") if quietly else request)
    if not result.ok:
        raise InvalidInput(result.error.partition(" update_settings takes")[0])


def _overview(now: datetime) -> Outgoing:
    lines = [f"{setting_line(name)}  <code>{name}</code>" for name in SETTING_NAMES]
    lines += ["", bold(_("When you do not answer")), *map(escape, ladder_lines())]
    how = _("To change one, tell me, or send its name and value: /settings email you@example.com (a dash clears it).")
    buttons = [
        [Button(str(label), f"set:language:{value}") for value, label in Language.choices],
        [Button(str(label), f"set:language_style:{value}") for value, label in LanguageStyle.choices],
        [Button(str(label), f"set:ladder:{value}") for value, label in LadderPreset.choices],
        [
            Button(_("Turn push off"), "set:push:off")
            if current_user().push
            else Button(_("Turn push on"), "set:push:on")
        ],
        [Button(_("Change time zone"), "zones")],
    ]
    return Outgoing("\n".join([_local_time(now), "", *lines, "", escape(how)]), buttons)


def _local_time(now: datetime) -> str:
    values = {"time": bold(when_text(now)), "zone": escape(current_user().timezone)}
    return _("Your local time is %(time)s (%(zone)s).") % values
