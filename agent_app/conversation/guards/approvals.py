"""What the model may not do by itself waits for the user's tap, so that no text it has read can make it happen."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.llm.base import FunctionCall
from agent_app.llm.history import json_object
from agent_app.llm.untrusted import defused
from agent_app.memory.models import Fact
from agent_app.memory.notices import notice_record
from agent_app.models import HeldCall, Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.registry import NeedsApproval
from agent_app.toolkit.runner import run_tool
from amaya_site.accounts.scope import user_atomic, user_transaction
from amaya_site.errors import Conflict
from amaya_site.text import one_line, shorten, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import plain_text
from schedule_app.models import ScheduleItem
from schedule_app.states import Status
from tasks_app.models import Task, TaskStatus

BULK = 3
VALID_FOR = timedelta(days=1)
_MOST_LINES = 20
_FORGET = "forget_fact"
_KEEP_IT = re.compile(
    r"\b(?:don['’]?t|do not|never|no need to) (?:ever |you )?(?:cancel|delete|remove)\b|"
    r"(?:别|不要|不用|不必|不能)(?:再|把[^，。,]{1,20})?(?:取消|删|去掉)",
    re.IGNORECASE,
)


def forbids_removal(turn: Turn) -> bool:
    """A small model reads "don't cancel the dentist" as an order to cancel."""
    return any(_KEEP_IT.search(entry.content["text"]) for entry in turn.inbox_entries.all())


@contextmanager
def bulk_guard(turn: Turn | None, call: FunctionCall, *, is_one_of_many: bool) -> Iterator[None]:
    """Takes the block back and raises `NeedsApproval` if it brings the turn's removals to `BULK`.

    With `is_one_of_many`, one removal is enough.
    It counts rows rather than trust a tool's name, so that it holds for every tool, present and future.
    A call from outside the conversation has no turn, and is counted alone.
    """
    earlier = turn.removed_count if turn else 0
    reaches_limit = is_one_of_many or earlier + 1 >= BULK
    if reaches_limit and (fact := _fact_to_forget(call)):  # Forgetting rewrites files, which no rollback restores.
        raise NeedsApproval(_removal_line(fact.text))
    before = [rows.count() for rows in _removable()]
    try:
        with user_atomic():
            yield
            removed = sum(max(0, count - rows.count()) for count, rows in zip(before, _removable(), strict=True))
            if removed and (reaches_limit or earlier + removed >= BULK):
                raise _TooManyRemovals([set(rows.values_list("pk", flat=True)) for rows in _removable()])
    except _TooManyRemovals as refusal:
        raise NeedsApproval(*_lines_for_removal(*refusal.args)) from None
    if turn and (removed := removed + (call.name == _FORGET)):
        turn.store(removed_count=earlier + removed)


@user_transaction
def call_hold(turn: Turn, call: FunctionCall, *, lines: tuple[str, ...]) -> None:
    turn.held_calls.get_or_create(name=call.name, arguments=call.arguments, defaults={"lines": lines})
    held = list(turn.held_calls.all())
    buttons = [Button(_("✅ Confirm"), f"approve:{turn.pk}:{len(held)}"), Button(_("✖️ Leave it"), f"decline:{turn.pk}")]
    _show(turn.pk, _("⚠️ This is not done yet. It needs your tap:"), held, buttons)


@user_transaction
def held_calls_approve(action: Action, turn_id: str, *, shown: str) -> None:
    """`shown` is how many calls the tapped message listed: a turn that is still running may have added more."""
    held = _pop_held_calls(turn_id)
    if shown != str(len(held)):
        raise Conflict(_("The list has grown since then. Please look at it again."))
    if action.now - held[0].turn.started_at_utc > VALID_FOR:
        raise Conflict(_("That request is more than a day old. Please ask me again."))
    _show(turn_id, _("You confirmed:"), held)
    results = [run_tool(call.name, call.arguments, action) for call in held]
    if errors := [result.error for result in results if not result.ok]:
        outbox.post(Outgoing.plain(with_near_days("\n".join([_("⚠️ Not all of it could be done:"), *errors]))))
    outcome = f"Some failed: {' '.join(errors)}" if errors else "It is done."
    _tell_model(held, f"(The user tapped Confirm. {outcome})", action)


@user_transaction
def held_calls_decline(action: Action, turn_id: str) -> None:
    held = _pop_held_calls(turn_id)
    _show(turn_id, _("Left as it was:"), held)
    _tell_model(held, "(The user declined, so it was not done.)", action)


def waiting_calls(now: datetime) -> QuerySet[HeldCall]:
    return HeldCall.objects.filter(turn__started_at_utc__gt=now - VALID_FOR)


def card_text(turn: Turn) -> str:
    """What the turn's card says, even if it has been answered since. Empty if there is none."""
    card = outbox.latest_posted(f"held:{turn.pk}:")
    return defused(plain_text(Outgoing.from_json(card.content).html)) if card else ""


def _tell_model(held: list[HeldCall], outcome: str, action: Action) -> None:
    """Only if it can see the request: it would take the answer to a script's for the answer to one of its own."""
    if held[0].turn.in_prompt:
        notice_record(outcome, now=action.now)


class _TooManyRemovals(Exception):
    """Carries the ids that would be left, out of the savepoint that it rolls back."""


def _removable() -> list[QuerySet]:
    """A task's own reminders follow the task, so they are not counted beside it."""
    reminders = ScheduleItem.objects.filter(task=None).exclude(acknowledgment_status=Status.CANCELLED)
    return [Task.objects.exclude(status=TaskStatus.CANCELLED), reminders]


def _lines_for_removal(left: list[set[str]]) -> list[str]:
    return [
        _removal_line(title)
        for rows, kept in zip(_removable(), left, strict=True)
        for pk, title in rows.values_list("pk", "title")
        if pk not in kept
    ]


def _removal_line(title: str) -> str:
    return _("Remove “%(title)s”") % {"title": shorten(title, 80)}


def _fact_to_forget(call: FunctionCall) -> Fact | None:
    arguments = json_object(call.arguments) if call.name == _FORGET else None
    return Fact.objects.filter(pk=one_line(str(arguments.get("fact_id"))).upper()).first() if arguments else None


def _pop_held_calls(turn_id: str) -> list[HeldCall]:
    waiting = HeldCall.objects.filter(turn_id=turn_id)
    if not (held := list(waiting)):
        raise Conflict(_("You have already answered that."))
    waiting.delete()
    return held


def _show(turn_id: str, heading: str, held: list[HeldCall], buttons: list[Button] | None = None) -> None:
    lines = [f"• {line}" for call in held for line in call.lines]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [_("… and %(count)d more") % {"count": len(lines) - _MOST_LINES}]
    text = with_near_days("\n".join([heading, *lines]), keeps_dates=True)  # The tap may come tomorrow.
    message = Outgoing.plain(text, [buttons] if buttons else [])
    outbox.post(message, key=f"held:{turn_id}:{held[0].pk}")
