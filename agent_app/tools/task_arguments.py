"""The arguments that create_task and update_task share, and what they mean to the task services."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Annotated, Any, cast

from django.utils import timezone
from pydantic import BeforeValidator, Field

from agent_app.toolkit.arguments import TaskMoment
from agent_app.toolkit.when import at_its_clock, read_when
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.times import instant
from tasks_app.models import BuiltInList, Task
from tasks_app.phrases import read_time
from tasks_app.selectors import group_find, list_get, task_get
from tasks_app.services import TaskFields, group_ensure, list_ensure


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Moments = Annotated[list[TaskMoment], BeforeValidator(_as_list)]
MinutesBefore = Annotated[list[Annotated[float, Field(ge=0, le=1e6)]], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_as_list)]

# Each argument that passes straight through: the field that it sets, and that field's value when cleared.
_PLAIN: dict[str, tuple[str, Any]] = {
    "title": ("title", ""),
    "content": ("content", ""),
    "priority": ("priority", "none"),
    "due_at": ("due", None),
    "start_at": ("start", None),
    "end_at": ("end", None),
    "estimated_minutes": ("estimated_duration_minutes", None),
    "recurrence_rule": ("recurrence_rule", ""),
    "recurrence_end_at": ("recurrence_end", None),
    "reminder_prompt": ("reminder_prompt", ""),
    "tell_contacts_after_minutes": ("tell_contacts_after_minutes", None),
    "attachments": ("attachments", []),
    "busy": ("busy", False),
    "timezone": ("pinned_zone", ""),
    "medicine": ("is_medicine", False),
    "nag_every_minutes": ("nag_every_minutes", None),
    "course_days": ("course_days", None),
    "taper": ("taper", ""),
}
_LINKS = {"parent_task_id": "parent_task", "blocked_by_task_id": "blocked_by_task"}
CLEARABLE = (_PLAIN.keys() | _LINKS.keys() | {"group", "remind_at", "remind_minutes_before"}) - {"title"}


def task_fields(
    arguments: Mapping[str, Any], *, now: datetime, task: Task | None = None, cleared: Collection[str] = ()
) -> TaskFields:
    """None means "not given". A list or group that does not exist yet is made."""
    if unknown := set(cleared) - CLEARABLE:
        raise InvalidInput(f"Cannot clear {', '.join(sorted(unknown))}. Choose from {', '.join(sorted(CLEARABLE))}.")
    given: dict[str, Any] = dict.fromkeys(cleared)
    given |= {name: value for name, value in arguments.items() if value is not None}
    if task and task.is_zone_pinned and "timezone" not in given:
        given = {name: _in_users_zone(value) for name, value in given.items()}  # Unless the call names the zone.
    fields = {
        field: empty if given[name] is None else given[name] for name, (field, empty) in _PLAIN.items() if name in given
    }
    for name in _LINKS.keys() & given.keys():
        fields[_LINKS[name]] = task_get(given[name]) if given[name] else None
    if given.keys() & {"remind_at", "remind_minutes_before"}:
        fields["reminders"] = given.get("remind_at") or []
        fields["notice"] = [timedelta(minutes=minutes) for minutes in given.get("remind_minutes_before") or ()]
        if task and not (fields["reminders"] or fields["notice"]):
            fields["has_default_reminder"] = False
    if "default_reminder" in given:
        fields["has_default_reminder"] = given["default_reminder"]
    return cast(TaskFields, fields | _place(given, task, now))


def task_when(words: str, given: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    """The words are the task's start, its deadline or its reminder: whichever the call, the task or they suggest."""
    at, reading = read_when(words, now)
    task = task_get(str(given["task_id"])) if given.get("task_id") else None
    name = next((name for name in ("start_at", "due_at") if name in given), None)
    if task and task.anchor and not name:
        name = "start_at" if task.start else "due_at" if task.due else "remind_at"
    if not name:
        intent = reading.intent or read_time(f"{given.get('title', '')} {words}", now=timezone.localtime(now)).intent
        if reading.end_at or intent == "event":
            name = "start_at"
        else:
            rings = intent == "reminder" or (reading.recurrence_rule and isinstance(at, datetime))
            name = "remind_at" if rings and intent != "deadline" else "due_at"
    before = timezone.localtime(task.anchor) if task and isinstance(task.anchor, datetime) else None
    found = {
        name: at_its_clock(at, given.get(name) or before),
        "end_at": reading.end_at.isoformat() if reading.end_at and name == "start_at" else None,
        "recurrence_rule": None if given.get("recurrence_rule") else reading.recurrence_rule,
    }
    if given.get("timezone") and isinstance(at, datetime):  # The words are on that zone's clock.
        found = {key: value and re.sub(r"[+-]\d\d:\d\d$", "", value) for key, value in found.items()}
    return {key: value for key, value in found.items() if value}


def _place(given: Mapping[str, Any], task: Task | None, now: datetime) -> dict[str, Any]:
    task_list = list_ensure(name=given["list"], now=now) if given.get("list") else None
    if not (name := given.get("group")):
        return {"task_list": task_list, "task_group": None} if "group" in given else {"task_list": task_list}
    home = task_list or (task.task_list if task else list_get(BuiltInList.TASK))
    known = group_find(name, task_list=home) or (None if task_list else group_find(name))
    return {"task_group": known or group_ensure(task_list=home, name=name, now=now)}


def _in_users_zone(value: Any) -> Any:
    if isinstance(value, list):
        return [_in_users_zone(one) for one in value]
    return instant(value, current_user().zone) if isinstance(value, datetime) else value
