"""Says what a call would do, for a user who must approve it or be told that it was not made."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from agent_app.memory.models import Fact
from agent_app.toolkit.arguments import parse_moment
from amaya_site.text import one_line, shorten, when_text
from schedule_app.models import ScheduleItem
from tasks_app.models import Task

_SPEAK_FOR_THEMSELVES = re.compile(r"(?:titles?|text|when|at|\w+_at|\w+_ids?)")
_VALUE_CHARS = 300


def call_line(name: str, arguments: Mapping[str, Any]) -> str:
    verbs = {
        ("add_", "create_", "start_"): _("Add: %(what)s"),
        ("cancel_", "delete_", "forget_"): _("Remove: %(what)s"),
        ("mark_", "acknowledge_"): _("Mark as done: %(what)s"),
        ("remember_",): _("Remember: %(what)s"),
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
            yield text if _SPEAK_FOR_THEMSELVES.fullmatch(name) else f"{name.replace('_', ' ')}: {text}"


def _value(name: str, value: object) -> str:
    text = one_line(str(value))
    if name.endswith(("_id", "_ids", "replaces")):
        titled = ((Task, "title"), (ScheduleItem, "title"), (Fact, "text"))
        found = (model.objects.filter(pk=text.upper()).values_list(field, flat=True).first() for model, field in titled)
        return shorten(next(filter(None, found), "…"), 80)
    with suppress(ValueError):
        return when_text(parse_moment(text))
    return shorten(text, _VALUE_CHARS)
