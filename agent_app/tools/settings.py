"""The tool that changes a user's settings."""

from dataclasses import dataclass, fields
from datetime import datetime, time
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _
from pydantic import BeforeValidator, Field, StringConstraints

from agent_app.action import Action
from agent_app.receipts import receipt_issue, undo_step
from agent_app.tools.arguments import Clock, doc, lowercase
from agent_app.tools.registry import Group, NeedsApproval, tool
from agent_app.tools.runner import jsonable
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.services import settings_update
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.text import one_line, shorten, when_text
from schedule_app.channels.markup import bold, escape
from schedule_app.rings.pending import pending_reminders
from schedule_app.states import Status

_LANGUAGES = {"chinese": "zh-hans", "中文": "zh-hans", "english": "en", "英文": "en"}


def _language(value: object) -> object:
    name = str(value).strip().lower().replace("_", "-")
    return _LANGUAGES.get(name) or {"zh": "zh-hans", "en": "en"}.get(name.partition("-")[0], name)


Text = Annotated[str, BeforeValidator(lambda value: one_line(value) if isinstance(value, str) else value)]
ProactiveTime = Annotated[str, BeforeValidator(lambda value: lowercase(value.zfill(5) if ":" in str(value) else value))]


@dataclass(frozen=True)
class Settings:
    timezone: str
    email: str
    language: str
    language_style: str
    default_hour: int
    day_start: time
    day_end: time
    dnd_start: time | None
    dnd_end: time | None
    city: str
    country: str
    morning_time: str
    follow_up_time: str
    nudge_time: str
    evening_time: str


SETTING_NAMES = [field.name for field in fields(Settings)]
_SHOWN_AS = {"language_is_fixed": "language", "latitude": "city", "longitude": "city"}


@tool(writes=True, group=Group("settings", "time zone, email, language, style, city, hours, quiet time, greetings"))
def update_settings(
    action: Action,
    timezone: Annotated[Text | None, doc("IANA name")] = None,
    email: Text | None = None,
    language: Annotated[Literal["en", "zh-hans", "auto"] | None, BeforeValidator(_language)] = None,
    language_style: Annotated[Literal["formal", "casual"] | None, BeforeValidator(lowercase)] = None,
    default_hour: Annotated[int | None, Field(ge=0, le=23)] = None,
    day_start: Clock | None = None,
    day_end: Clock | None = None,
    dnd_start: Clock | Literal["off"] | None = None,
    dnd_end: Clock | Literal["off"] | None = None,
    city: Text | None = None,
    country: Annotated[Annotated[str, StringConstraints(to_upper=True)] | None, doc("ISO code")] = None,
    morning_time: ProactiveTime | None = None,
    follow_up_time: ProactiveTime | None = None,
    nudge_time: ProactiveTime | None = None,
    evening_time: ProactiveTime | None = None,
) -> Settings:
    """Change settings, or read them with no arguments. Times are HH:MM. day_*: planning hours. dnd_*: do not disturb,
    or off. *_time: when you start that conversation, or auto, or off."""
    changes = {name: value for name, value in locals().items() if name in SETTING_NAMES and value is not None}
    if action.by_model and email not in (None, current_user().email):
        _ask_about_email(email)
    if "off" in (dnd_start, dnd_end):
        changes |= {"dnd_start": None, "dnd_end": None}
    if language:
        changes |= {
            "language_is_fixed": language != "auto",
            "language": current_user().language if language == "auto" else language,
        }
    settings_apply(action, changes)
    return Settings(**{name: getattr(current_user(), name) for name in SETTING_NAMES})


def _ask_about_email(address: str | None) -> None:
    """Reminders are mailed there, so text that the model has read must not be able to redirect them."""
    if not address:
        raise NeedsApproval(_("Remove your email address"))
    try:
        validate_email(address)
    except ValidationError as error:
        raise InvalidInput(error.messages[0]) from None
    raise NeedsApproval(_("Change your email address to %(address)s") % {"address": address})


def settings_apply(action: Action, changes: dict[str, Any]) -> None:
    """Changes settings and issues the receipt."""
    if previous := settings_update(changes=changes, now=action.now):
        after = {name: getattr(current_user(), name) for name in previous}
        shown = dict.fromkeys(_SHOWN_AS.get(name, name) for name in previous)
        lines = [setting_line(name) for name in shown]
        if previous.keys() & {"timezone", "default_hour"}:
            lines += _next_ring_lines(action.now)
        data = jsonable({"before": previous, "after": after})
        receipt_issue(
            action, "\n".join([escape(_("⚙️ Settings changed")), *lines]), undo=restore_settings, undo_data=data
        )


def _next_ring_lines(now: datetime) -> list[str]:
    coming = (one for one in pending_reminders(now, most=5) if one.status in (Status.PENDING, Status.SNOOZED))
    if (first := next(coming, None)) is None:
        return []
    details = {"when": when_text(max(first.at, now)), "title": shorten(first.title, 60)}
    return [escape(_("🔔 Next reminder: %(when)s, %(title)s") % details)]


def setting_line(name: str) -> str:
    user = current_user()
    value = getattr(user, f"get_{name}_display", lambda: jsonable(getattr(user, name)))()
    if name == "city" and not value and user.latitude is not None:
        value = f"📍 {user.latitude}, {user.longitude}"
    shown = {None: _("off"), "off": _("off"), "auto": _("automatic"), "": _("not set")}.get(value, value)
    label = str(User._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
    return f"{escape(label[0].upper() + label[1:])}: {bold(shown)}"


@undo_step
def restore_settings(data: dict[str, Any], now: datetime) -> None:
    current_user().refresh_from_db()
    if any(jsonable(getattr(current_user(), name)) != value for name, value in data["after"].items()):
        raise Conflict(_("Those settings have changed since then, so I left them as they are."))
    settings_update(changes=data["before"], now=now)
