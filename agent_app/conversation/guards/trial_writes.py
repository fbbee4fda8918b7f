"""Compares a model's first write with what Amaya would do alone. Both are tried out, and rolled back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from agent_app.conversation.guards.grounding import Grounds, holds_a_time
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import subjects
from agent_app.conversation.offline.change_matching import wish_understood
from agent_app.conversation.offline.change_phrases import is_question
from agent_app.conversation.offline.creating import SECOND_THOUGHT, read_request
from agent_app.conversation.offline.plain_requests import is_order, stands_alone, was_just_discussed
from agent_app.conversation.offline.questions import is_open
from agent_app.conversation.offline.requests import answer_without_model
from agent_app.conversation.tool_calls import as_meant, given_arguments
from agent_app.llm.base import FunctionCall, LLMError, Message
from agent_app.models import Receipt, Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.registry import NeedsApproval, all_tools
from agent_app.toolkit.runner import run_tool
from amaya_site.accounts.scope import user_atomic, user_database
from amaya_site.accounts.services import settings_frozen
from amaya_site.errors import InvalidInput
from amaya_site.times import When, instant
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminders_open
from schedule_app.states import Status
from tasks_app.models import Task, TaskKind, TaskStatus
from tasks_app.phrases import read_time

# The modules whose tools write only rows, so that a rollback leaves no trace of them.
_TRIED_OUT = ("tasks", "schedule", "bulk", "occurrences")
_TOLERANCE, _HALF_A_DAY = timedelta(minutes=2), timedelta(hours=12)


class Overruled(LLMError):
    """The model has misread a request, which the no-model path serves instead."""


@dataclass(frozen=True)
class _Row:
    """What a write leaves of a task or a reminder."""

    old_id: str  # Empty if it is new.
    title: str = ""
    is_open: bool = False
    times: tuple[When, ...] = ()
    repeats: bool = False
    is_event: bool = False
    exceptions: frozenset[str] = frozenset()


def prefers_own_reading(turn: Turn, answer: Message) -> bool:
    """For the first of a turn's answers that writes."""
    writes = [call for call in answer.calls if (tool := all_tools().get(call.name)) and tool.writes]
    modules = {all_tools()[call.name].function.__module__.rpartition(".")[2] for call in writes}
    if not (writes and modules.issubset(_TRIED_OUT)):
        return False
    grounds = Grounds(turn)
    if len(grounds.messages) != 1 or not grounds.is_words_alone():
        return False
    [incoming], calls = grounds.messages, [(call.name, given_arguments(call)) for call in writes]
    is_invented = any(grounds.invents_a_time(*call) for call in calls) and grounds.is_untimed_request()
    if is_invented and "\n" not in incoming.text and not is_question(incoming.text) and _lacks_only_a_time(incoming):
        return True
    action, has_asked = Action(timezone.now(), sheet=turn.pk), False

    def read_alone() -> None:
        nonlocal has_asked
        answer_without_model(action, incoming)
        has_asked = is_open(turn.inbox_entries.get())

    own = _tried(action, read_alone)
    if is_invented or any(grounds.changes_something_unmentioned(*call) for call in calls):
        return bool(own) or has_asked
    if not (own and _is_read_whole(incoming, own)) or grounds.question_answered():
        return False
    theirs = _tried(action, lambda: _run(turn, writes, answer))
    return bool(theirs) and not _covers(theirs, own, incoming)


def _lacks_only_a_time(incoming: Incoming) -> bool:
    """Amaya then asks when, and remembers that it has."""
    found = wish_understood(incoming)
    return not found[0].value if found else read_request(incoming.text, incoming.sent_at).intent == "reminder"


def _is_read_whole(incoming: Incoming, own: list[_Row]) -> bool:
    """Whether no word is left that a model might understand better."""
    if incoming.reply_to_id or incoming.is_edit or SECOND_THOUGHT.match(incoming.text):
        return False
    if any(row.old_id for row in own) and not is_order(incoming):
        return False
    titles = [row.title for row in own if not row.old_id]
    if any(was_just_discussed(title, incoming) for title in titles):
        return False
    return all(stands_alone(title) and not holds_a_time(title, incoming.sent_at) for title in titles)


def _covers(theirs: list[_Row], own: list[_Row], incoming: Incoming) -> bool:
    """The model may do more, and may take one new thing for news of an old one: "dentist on Friday at 3"."""
    if len(own) == 1 and not own[0].old_id and all(row.old_id for row in theirs):
        return True
    reading = read_time(incoming.text, now=timezone.localtime(incoming.sent_at))
    is_hour_sure, left = bool(reading.at and not reading.alternative), list(theirs)
    for row in sorted(own, key=lambda row: not row.times):
        if not (same := next((other for other in left if _agrees(other, row, is_hour_sure)), None)):
            return False
        left.remove(same)
    return True


def _agrees(theirs: _Row, own: _Row, is_hour_sure: bool) -> bool:
    if (theirs.old_id, theirs.is_open) != (own.old_id, own.is_open):
        return False
    if not own.is_open:
        return True
    if (theirs.repeats, theirs.exceptions) != (own.repeats, own.exceptions) or (own.is_event and not theirs.is_event):
        return False
    if not own.old_id and read_time(theirs.title, now=timezone.localtime()).at:  # It would go stale on a move.
        return False
    if not own.times:
        return not theirs.times
    return any(_is_same_time(at, own.times[0], is_hour_sure) for at in theirs.times)


def _is_same_time(theirs: When, own: When, is_hour_sure: bool) -> bool:
    if not isinstance(own, datetime):
        return timezone.localdate(instant(theirs)) == own
    apart = abs(instant(theirs) - own)
    return apart <= _TOLERANCE or (apart == _HALF_A_DAY and not is_hour_sure)


def _run(turn: Turn, writes: Sequence[FunctionCall], answer: Message) -> None:
    action = Action(timezone.now(), sheet=turn.pk, turn=turn, asked_at=turn.inbox_entries.get().sent_at_utc)
    for call in writes:
        with suppress(InvalidInput, NeedsApproval):
            run_tool(call.name, as_meant(turn, call, [answer])[0].arguments, action)


def _tried(action: Action, write: Callable[[], None]) -> list[_Row]:
    with user_atomic(), settings_frozen():
        before = _ids(since=action.now)
        write()
        new = _ids(since=action.now) - before
        receipted = Receipt.objects.filter(sheet=action.sheet).values_list("subject_id", flat=True)
        rows = _rows(new | set(filter(None, receipted)), new, action.now)
        user_database().set_rollback(True)
    return rows


def _ids(*, since: datetime) -> set[str]:
    """Enough to tell what a write has made. An account can have thousands of older tasks."""
    tasks = Task.objects.filter(created_at_utc__gte=since).order_by()
    reminders = ScheduleItem.objects.filter(task=None).exclude(acknowledgment_status=Status.CANCELLED)
    return {*tasks.values_list("pk", flat=True), *reminders.values_list("pk", flat=True)}


def _rows(ids: set[str], new: set[str], now: datetime) -> list[_Row]:
    items = ScheduleItem.objects.filter(pk__in=ids)
    found = {*(item.task or item for item in items), *Task.objects.filter(pk__in=ids)}
    deleted = ids - {one.pk for one in (*found, *items)}
    return [*map(_Row, deleted), *(_row(one, "" if one.pk in new else one.pk, now) for one in found)]


def _row(one: subjects.Subject, old_id: str, now: datetime) -> _Row:
    if isinstance(one, ScheduleItem):
        return _Row(old_id, one.title, reminders_open().filter(pk=one.pk).exists(), (one.due_at,))
    times = tuple(filter(None, [subjects.time_of(one, now), *(asked.at_utc for asked in one.asked_reminders)]))
    exceptions = frozenset(one.exceptions.exclude(status=TaskStatus.TODO).values_list("key", flat=True))
    return _Row(old_id, one.title, one.is_open, times, one.is_series, one.kind == TaskKind.EVENT, exceptions)
