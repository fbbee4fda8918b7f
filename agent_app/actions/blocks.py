"""Repairing the plan, and answering one of its blocks, each with its receipt and Undo."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.receipts import QUIET_SHEET, changed_since, receipt_issue, undo_step
from agent_app.actions.task_receipts import headline
from agent_app.actions.tasks import finish
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict
from amaya_site.jobs.wakeups import wake
from amaya_site.text import clock_text
from schedule_app.channels.markup import bold
from schedule_app.models import Answer, Ending, ScheduleItem
from schedule_app.planning.backlog import ASSUMED_MINUTES, backlog
from schedule_app.planning.blocks import Acceptance, blocks_put_back
from schedule_app.planning.messages import block_warnings, duration_text, move_lines, risk_section
from schedule_app.planning.outlook import HORIZON, READING_TIME, minutes_by_key
from schedule_app.planning.repair import Repair, plan_disturbed, repair_apply, repair_find
from schedule_app.planning.selectors import Block, blocks_of, plan_items
from schedule_app.reminders.items import messages_close
from schedule_app.reminders.selectors import reminder_get
from schedule_app.reminders.services import reminder_update
from schedule_app.reminders.transitions import JOB as REMINDERS
from schedule_app.states import Status
from tasks_app.services import Change, change_undo, recording, task_update

MORE_TIME = timedelta(minutes=30)
_ONE_MESSAGE_WITHIN = timedelta(minutes=2)
_ANSWER_FIELDS = ("acknowledgment_status", "answer", "ending", "is_pinned")


def repair_quietly(now: datetime) -> None:
    """It is worked out before the transaction, which would otherwise hold up the user's reminders."""
    _apply_quietly(repair_find(now), now)


@user_transaction
def _apply_quietly(repair: Repair, now: datetime) -> None:
    if (acceptance := repair_apply(repair, now=now)) and acceptance.changed_anything:
        heading = _("🗓 Not marked done, so I found new time:") if repair.is_for_lapses else _("🗓 I adjusted your plan:")
        text = "\n".join([bold(heading), *_repair_lines(repair)])
        action = Action(now, sheet=_sheet_for(repair, now))
        receipt_issue(action, text, undo=take_back_repair, undo_data={"items": asdict(acceptance)})


def _sheet_for(repair: Repair, now: datetime) -> str:
    """A burst of changes shares one message, and so do all the blocks that pass undone in a day."""
    if repair.is_for_lapses:
        return f"{QUIET_SHEET}undone:{timezone.localdate(now)}"
    prefix = f"{QUIET_SHEET}plan:"
    recent = Receipt.objects.filter(sheet__startswith=prefix, created_at_utc__gt=now - _ONE_MESSAGE_WITHIN)
    return recent.values_list("sheet", flat=True).first() or prefix + new_id()


def _repair_lines(repair: Repair) -> list[str]:
    return [*move_lines(repair.moves), *risk_section(repair.risks)]


@undo_step
def take_back_repair(data: dict[str, Any], now: datetime) -> None:
    blocks_put_back(Acceptance(**data["items"]), now=now, pin=True)  # Or the next repair would move them again.


def block_done(action: Action, item: ScheduleItem) -> None:
    """Only the last of a task's work finishes the task."""
    block, now = _unfinished(item), action.now
    chore = backlog(now=now, until=now + HORIZON).get(block.key)
    done = blocks_of(
        plan_items().filter(task=block.task, answer__in=(Answer.ACKNOWLEDGE, Answer.DONE)).exclude(pk=item.pk)
    )
    minutes = chore.work.minutes if chore else block.task.estimated_duration_minutes or 0
    left = timedelta(minutes=minutes - minutes_by_key([*done, block])[block.key])
    if left <= READING_TIME:
        finish(action, block.task, block.occurrence_key)
        item.refresh_from_db()
        if item.wants_answer and item.is_sent:  # Amaya had given up on it.
            _close(item, Status.ACKED, now, answer=Answer.ACKNOWLEDGE)
        return
    before = _state(item)
    _close(item, Status.ACKED, now, answer=Answer.DONE)
    note = _("The task stays open, with %(time)s to go.") % {"time": duration_text(left // timedelta(minutes=1))}
    _repair_and_report(action, item, headline(_("☑️ This part is done:"), block.title, note), before)


def block_more_time(action: Action, item: ScheduleItem) -> None:
    """A running block grows, and what follows makes way. After one that is over, the task gets another."""
    block, before, now = _unfinished(item), _state(item), action.now
    with recording() as change:
        if not block.task.is_series:  # A series' estimate is that of every occurrence.
            minutes = (block.task.estimated_duration_minutes or ASSUMED_MINUTES) + MORE_TIME // timedelta(minutes=1)
            task_update(task=block.task, estimated_duration_minutes=minutes, now=now)
    item.refresh_from_db()
    if item.end_at_utc and now < block.span.end + READING_TIME:
        item.store(end_at_utc=item.end_at_utc + MORE_TIME)
        notes = [_("Planned until %(time)s") % {"time": clock_text(block.span.end + MORE_TIME)}, *block_warnings(item)]
        item.store(detail=notes[0])
        also = []
    else:
        _close(item, Status.ACKED, now, answer=Answer.ACKNOWLEDGE)
        notes, also = [], [block]
    text = headline(_("⏳ Half an hour more:"), block.title, *notes)
    _repair_and_report(action, item, text, before, change=change, also=also)


def block_later(action: Action, item: ScheduleItem) -> None:
    block, before = _unfinished(item), _state(item)
    _close(item, Status.CANCELLED, action.now, ending=Ending.MOVED, is_pinned=True)
    _repair_and_report(action, item, headline(_("➡️ Left for later:"), block.title), before, also=[block])


def block_pin(action: Action, item: ScheduleItem, *, pinned: bool) -> None:
    block, before = _unfinished(item), _state(item)
    reminder_update(item=item, now=action.now, is_pinned=pinned)
    heading = _("📌 It stays where it is:") if pinned else _("It may be moved again:")
    _repair_and_report(action, item, headline(heading, block.title), before)


def _unfinished(item: ScheduleItem) -> Block:
    if not item.is_block:
        raise Conflict(_("“%(title)s” is not a block of the plan.") % {"title": item.title})
    if not (blocks := blocks_of(plan_items().filter(pk=item.pk).exclude(answer=Answer.DONE))):
        raise Conflict(_("That block has already been dealt with."))
    return blocks[0]


def _close(item: ScheduleItem, status: Status, now: datetime, **fields: Any) -> None:
    """Also after Amaya has stopped asking, which the table of states has no way out of."""
    item.store(acknowledgment_status=status, next_action_at_utc=None, answered_at_utc=now, **fields)
    messages_close(item)


def _state(item: ScheduleItem) -> dict[str, Any]:
    times = {name: (at := getattr(item, name)) and at.isoformat() for name in ("end_at_utc", "next_action_at_utc")}
    return {name: getattr(item, name) for name in (*_ANSWER_FIELDS, "detail")} | times


def _repair_and_report(
    action: Action,
    item: ScheduleItem,
    text: str,
    before: dict[str, Any],
    *,
    change: Change | None = None,
    also: list[Block] | None = None,
) -> None:
    repair = repair_find(action.now, also=also or ())
    acceptance = repair_apply(repair, now=action.now)
    data = {
        "id": item.pk,
        "before": before,
        "after": _state(item),
        "change": change,
        "items": asdict(acceptance) if acceptance and acceptance.changed_anything else None,
    }
    lines = [text, *_repair_lines(repair)]
    receipt_issue(action, "\n".join(lines), undo=restore_block, undo_data=data, subject_id=item.pk)


@undo_step
def restore_block(data: dict[str, Any], now: datetime) -> None:
    item, before = reminder_get(data["id"]), data["before"]
    if any(_state(item)[name] != data["after"][name] for name in ("answer", "ending", "end_at_utc")):
        raise changed_since(item.title)
    if data["change"]:
        change_undo(change=data["change"], now=now)
    if data["items"]:
        blocks_put_back(Acceptance(**data["items"]), now=now)
    changed = {name: value for name, value in before.items() if value != data["after"][name]}
    item.store(**{k: v and datetime.fromisoformat(v) if k.endswith("_utc") else v for k, v in changed.items()})
    messages_close(item)
    wake(REMINDERS)
    plan_disturbed(now)
