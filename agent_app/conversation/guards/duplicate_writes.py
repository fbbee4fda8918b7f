"""Recognises a write that is already made or waits for a tap, as when a second model takes over and starts again."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from agent_app.conversation.guards.key_words import key_words
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.earlier_messages import receipts_before_edit
from agent_app.llm.base import FunctionCall, Message
from agent_app.llm.history import json_object
from agent_app.models import HeldCall
from agent_app.toolkit.registry import all_tools
from agent_app.toolkit.runner import checked_arguments, plain_arguments
from amaya_site.errors import AmayaError
from schedule_app.reminders.selectors import reminders_open
from tasks_app.models import Task, TaskStatus

REMOVALS = ("cancel_", "delete_", "forget_")  # How such tools' names begin.
_CREATIONS = ("add_schedule_item", "create_task")
# Two models fill these in differently for one and the same new thing.
_IGNORED_FIELDS = {"priority", "reminder_prompt", "content", "channel", "estimated_minutes", "list", "group"}
_REVERSALS = ("undo", *REMOVALS)
_TIME_TOLERANCE = timedelta(minutes=2)


def earlier_result(call: FunctionCall, steps: Sequence[Message], *, started_at: datetime) -> str | None:
    """The result of the same write, unless something may have taken that write back since."""
    if not _is_write(call) or (wanted := _dedupe_key(call, started_at)) is None:
        return None
    batch = latest_calls(steps)
    for made, result in reversed(list(writes_made(steps))):
        # Calls that come together are meant to differ, if only in their list: "milk, on both", "undo the last two".
        is_deliberate = made in batch and (
            call.name == "undo" or json_object(made.arguments) != json_object(call.arguments)
        )
        lists = {str((json_object(one.arguments) or {}).get("list") or "").casefold() for one in (made, call)}
        is_deliberate = is_deliberate or len(lists - {""}) > 1
        if (
            made.name == call.name
            and not is_deliberate
            and _are_same(_dedupe_key(made, started_at) or {}, wanted, started_at)
        ):
            return result
        if made.name.startswith(_REVERSALS) and not call.name.startswith(_REVERSALS):
            break
    return None


def remakes_edited(name: str, given: Mapping[str, Any], messages: Sequence[Incoming]) -> bool:
    """Whether the call would make a second copy of what a message made before it was edited."""
    if name not in _CREATIONS or not (ids := [r.subject_id for one in messages for r in receipts_before_edit(one)]):
        return False
    made = (Task.objects.filter(status=TaskStatus.TODO), reminders_open())
    titles = (title for rows in made for title in rows.filter(pk__in=ids).values_list("title", flat=True))
    wanted = key_words(str(given.get("title", "")))
    return bool(wanted) and wanted in map(key_words, titles)


def repeats_held(call: FunctionCall, waiting: Iterable[HeldCall], *, said: str, now: datetime) -> bool:
    """A longer or shorter form of a title that waits counts too, unless the user said the extra words."""
    for held in waiting:
        other = FunctionCall("", held.name, held.arguments)
        if held.name == call.name and (key := _dedupe_key(call, now)) is not None and key == _dedupe_key(other, now):
            return True
        for new, old in product(_new_titles(call), _new_titles(other)):
            if (new <= old or old <= new) and not (new - old) & key_words(said):
                return True
    return False


def _new_titles(call: FunctionCall) -> list[set[str]]:
    given = (json_object(call.arguments) or {}) if call.name in (*_CREATIONS, "create_tasks") else {}
    titles = given.get("titles") or given.get("title") or []
    return [key_words(str(title)) or {str(title)} for title in (titles if isinstance(titles, list) else [titles])]


def writes_made(steps: Sequence[Message]) -> Iterator[tuple[FunctionCall, str]]:
    """Each call to a writing tool that succeeded, with its result."""
    calls: dict[str, FunctionCall] = {}
    for step in steps:
        calls |= {call.id: call for call in step.calls}
        call = calls.get(step.call_id)
        if call and _is_write(call) and json.loads(step.content)["ok"]:
            yield call, step.content


def latest_calls(steps: Sequence[Message]) -> Sequence[FunctionCall]:
    return next((step.calls for step in reversed(steps) if step.calls), ())


def ends_in_failed_write(steps: Sequence[Message]) -> bool:
    """Whether one of the model's latest calls was a write that failed, and so was never put right."""
    writes = {call.id for call in latest_calls(steps) if _is_write(call)}
    return any(step.call_id in writes and not json.loads(step.content)["ok"] for step in steps)


def _is_write(call: FunctionCall) -> bool:
    return bool((tool := all_tools().get(call.name)) and tool.writes)


def _dedupe_key(call: FunctionCall, now: datetime) -> dict[str, Any] | None:
    tool = all_tools()[call.name]
    try:
        values = checked_arguments(tool, plain_arguments(tool, call.arguments, now=now, by_model=True))
    except AmayaError:
        return None
    if call.name not in _CREATIONS:
        return values
    title = "".join(values["title"].casefold().split()).rstrip(".!。！")
    return {name: value for name, value in values.items() if name not in _IGNORED_FIELDS} | {"title": title}


def _are_same(first: dict[str, Any], second: dict[str, Any], started_at: datetime) -> bool:
    for relative, absolute in ((first, second), (second, first)):
        if relative.get("in_minutes") and isinstance(absolute.get("at"), datetime):
            untimed = {"at": None, "in_minutes": None}
            gap = started_at + timedelta(minutes=relative["in_minutes"]) - absolute["at"]
            return abs(gap) < _TIME_TOLERANCE and relative | untimed == absolute | untimed
    return first == second
