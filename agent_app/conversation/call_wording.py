"""Says what a call would do, for a user who must approve it or be told that it was not made."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from agent_app.memory.models import Fact
from agent_app.toolkit.arguments import parse_moment
from amaya_site.accounts.models import User
from amaya_site.text import labelled, one_line, shorten, when_text
from schedule_app.models import ScheduleItem
from tasks_app.models import Priority, Task, TaskStatus

_SPEAK_FOR_THEMSELVES = re.compile(r"(?:titles?|text|when|at|\w+_at|\w+_ids?)")
_VALUE_CHARS = 300


def call_line(name: str, arguments: Mapping[str, Any]) -> str:
    verbs = {
        ("add_", "create_", "start_"): _("Add: %(what)s"),
        ("cancel_", "delete_", "forget_"): _("Remove: %(what)s"),
        ("mark_", "acknowledge_"): _("Mark as done: %(what)s"),
        ("remember_",): _("Remember: %(what)s"),
        ("pause_",): _("Pause: %(what)s"),
        ("resume_",): _("Resume: %(what)s"),
        ("snooze_",): _("Snooze: %(what)s"),
        ("skip_",): _("Skip: %(what)s"),
        ("attach_",): _("Attach: %(what)s"),
        ("undo",): _("Undo the latest change %(what)s"),
    }
    details = list(_details(arguments))
    if not (verb := next((verb for starts, verb in verbs.items() if name.startswith(starts)), "")):
        verb = _("Change: %(what)s")
        details += [] if name.startswith("update_") else [name.replace("_", " ")]
    return (verb % {"what": " · ".join(details)}).strip()


def _details(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, given in arguments.items():
        values = given if isinstance(given, list) else [given]
        if text := ", ".join(_value(name, value) for value in values if value is not None):
            yield text if _SPEAK_FOR_THEMSELVES.fullmatch(name) else labelled(_label(name), text)


def _label(name: str) -> str:
    labels = {
        "list": _("list"),
        "in_list": _("all in the list"),
        "query": _("all that mention"),
        "overdue": _("only what is overdue"),
        "from_date": _("first day"),
        "to_date": _("last day"),
        "shift_days": _("days later"),
        "in_minutes": _("minutes from now"),
        "remind_minutes_before": _("minutes of notice"),
        "estimated_minutes": _("estimate in minutes"),
        "medicine": _("medicine"),
    }
    fields = (field for model in (Task, User) for field in model._meta.concrete_fields if field.name == name)
    return labels.get(name) or next((str(field.verbose_name) for field in fields), name.replace("_", " "))


def _value(name: str, value: object) -> str:
    text = one_line(str(value))
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if name in ("priority", "status"):
        return str(dict([*Priority.choices, *TaskStatus.choices]).get(text, text))
    if name.endswith(("_id", "_ids", "replaces")):
        titled = ((Task, "title"), (ScheduleItem, "title"), (Fact, "text"))
        found = (model.objects.filter(pk=text.upper()).values_list(field, flat=True).first() for model, field in titled)
        return shorten(next(filter(None, found), "…"), 80)
    with suppress(ValueError):
        return when_text(parse_moment(text))
    return shorten(text, _VALUE_CHARS)
