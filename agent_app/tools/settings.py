"""The tool that changes a user's settings."""

from dataclasses import dataclass, field, fields
from datetime import time
from typing import Annotated, Literal

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import TextChoices
from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import BeforeValidator, Field, StringConstraints

from agent_app.actions.settings import read_switch, settings_apply
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Clock, Hours, doc, lowercase
from agent_app.toolkit.registry import Group, NeedsApproval, tool
from amaya_site.accounts.models import LadderPreset, Language, LanguageStyle
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.hours import WeeklyHours, hours_between, hours_read
from amaya_site.text import one_line
from schedule_app.reminders.steps import OWN_STEPS

_LANGUAGES = {"chinese": "zh-hans", "中文": "zh-hans", "简体中文": "zh-hans", "english": "en", "英文": "en"}


def _language(value: object) -> object:
    name = str(value).strip().lower().replace("_", "-")
    return _LANGUAGES.get(name) or {"zh": "zh-hans", "en": "en"}.get(name.partition("-")[0], name)


def _choice(choices: type[TextChoices]) -> BeforeValidator:
    """Takes a choice by the words that it is shown in, in any language, as well as by its name."""

    def named(value: object) -> object:
        words = one_line(str(value)).lower().replace("_", " ").replace("-", " ")
        for language in Language.values:
            with translation.override(language):
                for name, label in choices.choices:
                    if words in (name.replace("_", " "), str(label).lower()):
                        return name
        return value

    return BeforeValidator(named)


def _switch(value: object) -> object:
    return (read_switch(value) or value) if isinstance(value, str) else value


_Switch = BeforeValidator(_switch)
Text = Annotated[str, BeforeValidator(lambda value: one_line(value) if isinstance(value, str) else value)]
Minutes = Annotated[int, BeforeValidator(lambda value: 0 if lowercase(value) in ("", "off") else value), _Switch]
ProactiveTime = Annotated[
    str, BeforeValidator(lambda value: lowercase(value.zfill(5) if ":" in str(value) else value)), _Switch
]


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
    evening_time: str = ""
    push: bool = False
    ladder: str = "standard"
    ladder_high: str = ""
    ladder_medium: str = ""
    ladder_low: str = ""
    work_hours: WeeklyHours = field(default_factory=dict)
    max_planned_minutes: int | None = None
    event_buffer_minutes: int = 0


SETTING_NAMES = [setting.name for setting in fields(Settings)]


@tool(
    writes=True,
    group=Group("settings", "time zone, email, language, style, city, hours, quiet time, greetings, push, ladder"),
)
def update_settings(
    action: Action,
    timezone: Annotated[Text | None, doc("IANA name")] = None,
    email: Text | None = None,
    language: Annotated[Literal["en", "zh-hans", "auto"] | None, BeforeValidator(_language)] = None,
    language_style: Annotated[Literal["formal", "casual"] | None, _choice(LanguageStyle)] = None,
    default_hour: Annotated[int | None, Field(ge=0, le=23)] = None,
    day_start: Clock | None = None,
    day_end: Clock | None = None,
    dnd_start: Annotated[Clock | Literal["off"] | None, _Switch] = None,
    dnd_end: Annotated[Clock | Literal["off"] | None, _Switch] = None,
    city: Text | None = None,
    country: Annotated[Annotated[str, StringConstraints(to_upper=True)] | None, doc("CN, GB-SCT")] = None,
    morning_time: ProactiveTime | None = None,
    follow_up_time: ProactiveTime | None = None,
    nudge_time: ProactiveTime | None = None,
    evening_time: ProactiveTime | None = None,
    push: Annotated[bool | None, _Switch] = None,
    ladder: Annotated[Literal["gentle", "standard", "must_wake"] | None, _choice(LadderPreset)] = None,
    ladder_high: Annotated[Text | None, doc("Own steps, in minutes apart: 0 chat, 5 chat+email, 3 push x3")] = None,
    ladder_medium: Text | None = None,
    ladder_low: Text | None = None,
    work_hours: Hours = None,
    max_planned_minutes: Annotated[Minutes | None, doc("A day; 0 is off")] = None,
    event_buffer_minutes: Minutes | None = None,
) -> Settings:
    """Change settings, or read them with no arguments. Times are HH:MM. day_*: planning hours, unless work_hours is
    set (a day left out is off; empty unsets). dnd_*: do not disturb, or off. *_time: when you start that
    conversation, or auto, or off."""
    changes = {name: value for name, value in locals().items() if name in SETTING_NAMES and value is not None}
    if action.is_delegated and email not in (None, current_user().email):
        _ask_about_email(email)
    if work_hours is not None:
        changes["work_hours"] = hours_read(work_hours)
    elif current_user().work_hours and (day_start or day_end):
        changes["work_hours"] = hours_between(current_user().work_hours, day_start, day_end)
    if max_planned_minutes == 0:
        changes["max_planned_minutes"] = None
    if "off" in (dnd_start, dnd_end):
        changes |= {"dnd_start": None, "dnd_end": None}
    if ladder:
        changes = dict.fromkeys(OWN_STEPS.values(), "") | changes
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
