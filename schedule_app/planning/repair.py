"""Keeps the accepted plan right as things change, moving as few blocks as it can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone

from amaya_site.accounts.scope import user_transaction
from amaya_site.events.models import Bookmark
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from amaya_site.times import DAY
from schedule_app.models import Answer, Origin, Proposal, ScheduleItem
from schedule_app.planning.backlog import backlog
from schedule_app.planning.blocks import Acceptance, blocks_book
from schedule_app.planning.busy import whole_day
from schedule_app.planning.changes import Move, moves_between
from schedule_app.planning.outlook import HORIZON, Outlook, Risk, arrange, minutes_by_key, minutes_left, with_blockers
from schedule_app.planning.selectors import Block, blocks_of, booked_blocks, plan_items
from schedule_app.planning.spans import Span, on_grid, without
from schedule_app.states import OPEN, Status
from tasks_app.models import TaskStatus

JOB = "plan_repair"
_SETTLING = timedelta(seconds=3)  # So that many changes at once make one repair.
_GRACE = timedelta(minutes=5)  # For tapping Done after a block ends.
_CHANGED, _LAPSES_SEEN = "plan_changed", "plan_lapses_seen"


@dataclass(frozen=True)
class Repair:
    blocks: list[Block]
    moves: list[Move]
    risks: list[Risk]  # Of the tasks that move.
    is_for_lapses: bool  # Nothing has changed, except that blocks have passed undone.
    basis: object  # What it was worked out from.


def plan_disturbed(now: datetime) -> None:
    """Says that something which the plan rests on may have changed."""
    if _a_block_ahead(now):
        bookmark_set(_CHANGED, at=now)
        wake(JOB)


@prepared
def _a_block_ahead(now: datetime) -> QuerySet[ScheduleItem, str]:
    return plan_items().filter(end_at_utc__gt=now).order_by().values_list("pk", flat=True)[:1]


def next_due(now: datetime) -> datetime | None:
    changed, ends = bookmark_get(_CHANGED), _unanswered().order_by("end_at_utc").values_list("end_at_utc", flat=True)
    first_end = ends.first()
    return min(
        filter(None, [changed and min(changed, now) + _SETTLING, first_end and first_end + _GRACE]), default=None
    )


def repair_find(now: datetime, *, also: Sequence[Block] = ()) -> Repair:
    """It writes nothing. `also` are blocks that the user has just asked to have at another time."""
    basis = _basis()
    lapsed = [one for one in blocks_of(_unanswered()) if one.span.end + _GRACE <= now]
    booked = booked_blocks(since=now, now=now)
    # Until its grace is over, a block that has ended may yet turn out to be done.
    fixed = [*booked.fixed, *(one for one in blocks_of(_unanswered()) if now - _GRACE < one.span.end <= now)]
    before = [*booked.movable, *lapsed, *also]
    chores = backlog(now=now, until=now + HORIZON)
    had = minutes_by_key(before)
    needed = with_blockers(chores, [*had, *(one.key for one in fixed if one.span.end > now)])
    chores = {key: chore for key, chore in chores.items() if key in needed}
    left = minutes_left(chores, fixed=fixed, booked=booked.movable, now=now)
    latest = _accepted().first()
    # What the user left for a later plan is not booked behind their back.
    unbooked = latest.unbooked if latest else left
    minutes = {key: max(left[key] - unbooked.get(key, 0), min(left[key], had[key])) for key in chores}
    keep = [(one.key, one.span) for one in booked.movable]
    since = min([_first_moment(now), *(max(one.span.start, now) for one in before)])
    since = min([on_grid(since), *(span.start for _key, span in keep)])
    avoiding = partial(arrange, chores, minutes, since=since, now=now, fixed=fixed, keep=keep)
    outlook = avoiding(avoid=_declined(now))
    if lapsed and not also:  # Someone who is not answering should not hear of the same work all day long.
        gaps_today = without([whole_day(timezone.localdate(now))], [span for _key, span in keep])
        calmer = avoiding(avoid=[*_declined(now), *gaps_today])
        stays = all(one in calmer.blocks for one in booked.movable if one in outlook.blocks)
        outlook = calmer if stays and _shortfall(calmer) <= _shortfall(outlook) else outlook
    blocks = [replace(one, is_part=one.is_part or minutes[one.key] < left[one.key]) for one in outlook.blocks]
    gone = [one for one in lapsed if one.key not in chores]  # Such as yesterday's turn of a daily task.
    moves = moves_between([one.row for one in before if one not in gone], [one.row for one in blocks])
    moved = {one.task.pk for one in blocks if one not in booked.movable}
    risks = [risk for risk in outlook.risks if risk.task.pk in moved and not risk.is_overdue]
    return Repair(blocks, moves, risks, not bookmark_get(_CHANGED), basis)


@user_transaction
def repair_apply(repair: Repair, *, now: datetime) -> Acceptance | None:
    """None if things have changed again since it was worked out, in which case it is still due."""
    if repair.basis != _basis():
        return None
    acceptance = blocks_book(repair.blocks, booked_blocks(since=now, now=now), now=now)
    Bookmark.objects.filter(pk=_CHANGED).delete()
    bookmark_set(_LAPSES_SEEN, at=now - _GRACE)
    wake(JOB)
    if acceptance.changed_anything:
        event_record("plan_repaired", at=now, tasks=len(repair.moves))
    return acceptance


def _shortfall(outlook: Outlook) -> int:
    return sum(risk.short_minutes for risk in outlook.risks)


def _accepted() -> QuerySet[Proposal]:
    return Proposal.objects.exclude(accepted_at_utc=None).order_by("-accepted_at_utc", "-pk")


def _first_moment(now: datetime) -> datetime:
    """A plan for next week does not spill into this one."""
    today = timezone.localdate(now)
    days = [day for day, count in _accepted().values_list("day", "days") if day + DAY * count > today]
    return max(whole_day(min(days, default=today)).start, now)


def _unanswered() -> QuerySet[ScheduleItem]:
    """Blocks that have yet to be made up for, should they pass undone. That ends with the days that were accepted."""
    ends = [day + DAY * count for day, count in _accepted().values_list("day", "days")]
    if not ends:
        return ScheduleItem.objects.none()
    items = plan_items().filter(answer="", snoozed_until_utc=None, end_at_utc__lte=whole_day(max(ends)).start)
    return items.filter(end_at_utc__gt=seen) if (seen := bookmark_get(_LAPSES_SEEN)) else items


def _declined(now: datetime) -> list[Span]:
    """Time that the user has cleared, which a repair must not fill again."""
    items = ScheduleItem.objects.filter(origin=Origin.PLAN, task__status=TaskStatus.TODO, end_at_utc__gt=now)
    cleared = Q(answer=Answer.SKIP) | Q(acknowledgment_status=Status.CANCELLED, is_pinned=True)
    return [block.span for block in blocks_of(items.filter(cleared))]


def _basis() -> object:
    blocks = plan_items().filter(acknowledgment_status__in=OPEN).values_list("pk", "end_at_utc", "is_pinned")
    return bookmark_get(_CHANGED), list(blocks)
