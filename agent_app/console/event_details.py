"""What an event recorded, as labelled lines in the reader's language."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.db.models import Model
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from agent_app.console.schedule.timeline import reason_in_words
from agent_app.proactive.kinds import Kind
from agent_app.transfer.importing import Format
from amaya_site.accounts.models import User
from amaya_site.console.display import Words
from amaya_site.events.failure_causes import cause_in_words
from amaya_site.events.models import Event
from amaya_site.rewording import reworded
from amaya_site.text import when_text
from amaya_site.times import from_key
from schedule_app.models import channel_choices
from tasks_app.models import Outcome, Priority, Task

# Ids and names from the code, which say nothing to a reader.
_FOR_AMAYA_ONLY = ("about", "misses", "extra")


def field_names(model: type[Model], names: list[str]) -> str:
    """Columns that only Amaya keeps have no label, and are left out."""
    fields = [field for field in model._meta.concrete_fields if isinstance(field.verbose_name, Promise)]
    labels = {name: field.verbose_name for field in fields for name in (field.name, field.attname)}
    labels |= {"reminders": _("Reminder"), "pauses": _("Paused")}
    return ", ".join(dict.fromkeys(str(labels[name]) for name in names if name in labels))


def _moment(text: str) -> str:
    with suppress(ValueError):
        return when_text(from_key(text))
    return text


def _one_of(labels: Mapping[Any, Any]) -> Callable[[Any], object]:
    return lambda code: labels.get(code, "")


def _yes_or_no(value: object) -> Words:
    return _("Yes") if value else _("No")


def _lines(lines: list[str]) -> str:
    return reworded("\n".join(lines))


_GREETINGS = {kind.value: User._meta.get_field(kind.setting_name).verbose_name for kind in Kind}  # type: ignore[union-attr]
# By the key in an event's payload: its label, and how its value is put in words.
_DETAILS: dict[str, tuple[Words, Callable[[Any], object]]] = {
    "title": (_("title"), str),
    "name": (_("Name"), str),
    "host": (_("Server address"), str),
    "file": (_("File"), str),
    "zone": (_("Time zone"), str),
    "due": (_("Due"), _moment),
    "until": (_("Until"), _moment),
    "day": (_("Date"), _moment),
    "occurrence": (_("Occurrence"), _moment),
    "fields": (_("Changed"), lambda names: field_names(Task, names)),
    "settings": (_("Changed"), lambda names: field_names(User, names)),
    "priority": (_("priority"), _one_of(dict(Priority.choices))),
    "outcome": (_("Outcome"), lambda code: Outcome(code).label),
    "channel": (_("Channel"), lambda code: dict(channel_choices()).get(code, code)),
    "format": (_("Format"), lambda code: Format(code).label),
    "kind": (_("Message"), _one_of(_GREETINGS)),
    "step": (_("Step"), lambda step: step if isinstance(step, int) else ""),
    "reason": (_("Reason"), reason_in_words),
    "error": (_("Cause"), cause_in_words),
    "final": (_("Gave up"), _yes_or_no),
    "is_read_only": (_("Read-only"), _yes_or_no),
    "by_model": (_("Written by the model"), _yes_or_no),
    "summary": (_("Report"), reworded),
    **dict.fromkeys(["report", "lines"], (_("Report"), _lines)),
    **dict.fromkeys(["tasks", "blocks", "rows", "calendars", "turns", "changes"], (_("How many"), str)),
    **{kind: (label, str) for kind, label in _GREETINGS.items()},
}


def event_details(event: Event) -> Iterator[tuple[str, str]]:
    for key, value in event.payload.items():
        if key in _FOR_AMAYA_ONLY or value in (None, ""):
            continue
        label, in_words = _DETAILS.get(key, (key.replace("_", " "), str))
        try:
            text = str(in_words(value))
        except (ValueError, TypeError, AttributeError):  # An imported event may hold anything.
            text = str(value)
        if text:
            yield str(capfirst(label)), text
