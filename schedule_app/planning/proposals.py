"""Works out the plan for a day or for up to two weeks, and keeps what was shown until it is accepted."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import when_text
from amaya_site.times import DAY
from schedule_app.models import Proposal
from schedule_app.planning.backlog import Chore, backlog
from schedule_app.planning.busy import free_time, timed_events, whole_day
from schedule_app.planning.changes import Move, moves_between
from schedule_app.planning.hours import working_spans
from schedule_app.planning.outlook import (
    HORIZON,
    READING_TIME,
    Outlook,
    Risk,
    arrange,
    minutes_by_key,
    minutes_left,
    up_to,
)
from schedule_app.planning.packing import SHORTEST_SITTING
from schedule_app.planning.selectors import Block, Booked, blocks_of, booked_blocks
from schedule_app.planning.spans import Span, on_grid
from schedule_app.planning.work import MINUTE, Work
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence

FURTHEST_DAY = timedelta(days=30)
MOST_DAYS = 14
_UNDER_DISCUSSION = timedelta(hours=1)
_KEPT_FOR = timedelta(days=60)


@dataclass(frozen=True)
class Postponed:
    task: Task
    title: str
    starts: date


@dataclass(frozen=True)
class Plan:
    day: date
    start: datetime  # Nothing is planned before it.
    blocks: list[Block]
    events: list[Occurrence]
    postponed: list[Postponed]  # What gets its first block on a later day, the soonest first.
    risks: list[Risk]
    days: int = 1
    elsewhere: list[Block] = field(default_factory=list)  # What the same plan has on the other days.
    to_book: list[Block] | None = None  # Its own blocks that can move, and the other days' that were booked already.
    is_afresh: bool = False  # It also replaces a running block that nobody has answered.
    differences: list[Move] = field(default_factory=list)  # From what was shown, or from what other days had.

    @property
    def last_day(self) -> date:
        return self.day + DAY * (self.days - 1)

    @property
    def fingerprint(self) -> str:
        """Equal for plans with the same blocks, so a button can say which plan it accepts."""
        blocks = [(block.task.pk, block.occurrence_key, block.span) for block in self.blocks]
        return hashlib.sha256(repr(blocks if self.days == 1 else [self.days, blocks]).encode()).hexdigest()[:12]


def day_to_plan(now: datetime) -> date:
    """Today, or the next working day once today's hours are as good as over."""
    today = timezone.localdate(now)
    days = (today + DAY * number for number in range(FURTHEST_DAY.days))
    first_sitting_ends = now + SHORTEST_SITTING * MINUTE
    return next((day for day in days if any(first_sitting_ends <= one.end for one in working_spans(day))), today)


def plan_propose(*, day: date, now: datetime, start: datetime | None = None, days: int = 1) -> Plan:
    """Booked blocks stay where they can. With a `start`, those days are planned afresh from then on.

    The days after are fitted too, which is how a long task gets its share of these.
    """
    _check_days(day, days, now)
    chores, shown = backlog(now=now, until=now + HORIZON), _stretch(day, days)
    earliest, is_afresh = on_grid(start or now), start is not None

    def plan_from(since: datetime) -> Plan:
        booked = booked_blocks(since=since, now=now, is_afresh=is_afresh)
        keep = [(one.key, one.span) for one in booked.movable if not (is_afresh and one.span.overlaps(shown))]
        return _plan(chores, booked, keep, day=day, days=days, since=since, now=now)

    if earliest >= shown.start:
        return plan_from(earliest)
    if (draft := _draft_before(day, now)) and draft.start_at_utc < shown.start:  # Its days must add up with these.
        return plan_from(_still_from(draft, now))
    soonest, later = plan_from(earliest), plan_from(shown.start)
    known = {risk.task.pk for risk in soonest.risks}
    if any(risk.task.pk not in known for risk in later.risks):  # The days before are needed.
        return soonest
    placed = {block.task.pk for block in [*later.blocks, *later.elsewhere]} | {risk.task.pk for risk in later.risks}
    return replace(later, risks=[*(risk for risk in soonest.risks if risk.task.pk not in placed), *later.risks])


def plan_as_shown(proposal: Proposal, *, now: datetime) -> Plan:
    """What was shown, mended where things have changed since."""
    shown, since = _stretch(proposal.day, proposal.days), _still_from(proposal, now)
    if shown.end <= now:
        raise InvalidInput(_("The days of that plan have passed. Ask for a new one."))
    seen = [(key, Span(*map(datetime.fromisoformat, times)), title) for key, *times, title in proposal.sittings]
    booked = booked_blocks(since=since, now=now, is_afresh=proposal.is_afresh)
    others = [(one.key, one.span) for one in booked.movable if not one.span.overlaps(shown)]
    booked_days = {timezone.localdate(span.start) for _key, span in others}
    settled = {(one.key, one.span.end) for one in booked.fixed}
    keep = [
        (key, span)
        for key, span, _title in seen
        if timezone.localdate(span.start) not in booked_days and (key, span.end) not in settled
    ]
    chores = backlog(now=now, until=now + HORIZON)
    plan = _plan(chores, booked, keep + others, day=proposal.day, days=proposal.days, since=since, now=now)
    before = [one for one in seen if one[1].overlaps(shown) and (one[0], one[1].end) not in settled]
    after = [one.row for one in plan.blocks if (one.key, one.span.end) not in settled]
    return replace(plan, differences=[*moves_between(before, after), *plan.differences])


def deadlines_at_risk(now: datetime) -> list[Risk]:
    """The earliest deadline first."""
    return plan_propose(day=timezone.localdate(now), now=now).risks


@user_transaction
def proposal_store(plan: Plan, *, now: datetime) -> Proposal:
    Proposal.objects.filter(created_at_utc__lt=now - _KEPT_FOR).delete()
    rows = (block.row for block in [*plan.blocks, *plan.elsewhere])
    return Proposal.objects.create(
        day=plan.day,
        days=plan.days,
        start_at_utc=plan.start,
        is_afresh=plan.is_afresh,
        fingerprint=plan.fingerprint,
        sittings=[[key, span.start.isoformat(), span.end.isoformat(), title] for key, span, title in rows],
        created_at_utc=now,
    )


def proposal_get(proposal_id: str) -> Proposal:
    if proposal := Proposal.objects.filter(pk=proposal_id).first():
        return proposal
    raise NotFound(_("There is no plan with that id. Ask for a new one."))


def proposal_under_discussion(now: datetime, *, day: date | None = None) -> Proposal | None:
    """What a plain "yes" accepts."""
    recent = Proposal.objects.filter(created_at_utc__gt=now - _UNDER_DISCUSSION).order_by("-created_at_utc", "-pk")
    latest = (recent.filter(day=day) if day else recent).first()
    return latest if latest and not latest.accepted_at_utc and _stretch(latest.day, latest.days).end > now else None


def _draft_before(day: date, now: datetime) -> Proposal | None:
    recent = Proposal.objects.filter(created_at_utc__gt=now - _UNDER_DISCUSSION, accepted_at_utc=None, day__lt=day)
    accepted = Proposal.objects.filter(accepted_at_utc__gt=now - _UNDER_DISCUSSION).values("day")
    return recent.exclude(day__in=accepted).order_by("day", "-pk").first()


def _still_from(proposal: Proposal, now: datetime) -> datetime:
    return proposal.start_at_utc if now <= proposal.start_at_utc + READING_TIME else on_grid(now)


def _stretch(day: date, days: int) -> Span:
    return Span(whole_day(day).start, whole_day(day + DAY * (days - 1)).end)


def _check_days(day: date, days: int, now: datetime) -> None:
    today = timezone.localdate(now)
    if not today <= day <= today + FURTHEST_DAY:
        details = {"day": when_text(day), "days": FURTHEST_DAY.days}
        raise InvalidInput(_("I cannot plan %(day)s. Choose today or one of the next %(days)s days.") % details)
    if not 1 <= days <= MOST_DAYS:
        raise InvalidInput(_("A plan can cover 1 to %(days)s days.") % {"days": MOST_DAYS})


def _less_those_due_first(chores: dict[str, Chore], since: datetime, now: datetime) -> dict[str, Chore]:
    """What is due before a later day, and has room to be done in time, belongs to the days before it."""
    midnight = whole_day(timezone.localdate(since)).start
    free = free_time(now, midnight) if now < midnight else []

    def is_due_first(work: Work) -> bool:
        if work.deadline is None or not now <= work.deadline < midnight:
            return False
        return work.minutes <= sum(span.within(Span(now, work.deadline)).minutes for span in free)

    return {key: chore for key, chore in chores.items() if not is_due_first(chore.work)}


def _plan(
    chores: dict[str, Chore],
    booked: Booked,
    keep: Sequence[tuple[str, Span]],
    *,
    day: date,
    days: int,
    since: datetime,
    now: datetime,
) -> Plan:
    chores = _less_those_due_first(chores, since, now)
    shown, movable = _stretch(day, days), booked.movable
    minutes = minutes_left(chores, fixed=booked.fixed, booked=movable, now=now)
    outlook = arrange(chores, minutes, since=since, now=now, fixed=booked.fixed, keep=keep)
    own = [block for block in outlook.blocks if block.span.overlaps(shown)]
    elsewhere = [block for block in outlook.blocks if not block.span.overlaps(shown)]
    # What was booked stays booked: on its own day if it can, and else on another.
    stays = [block for block in elsewhere if block in movable]
    owed = minutes_by_key(movable) - minutes_by_key([*own, *stays])
    carried = [*stays, *up_to((block for block in elsewhere if block not in stays), owed)]
    unanswered = blocks_of(item for item in booked.standing if not item.answer)
    standing = [one for one in unanswered if one.span.overlaps(shown) and one.span.end > now]
    before = [block.row for block in movable if not block.span.overlaps(shown)]
    return Plan(
        day=day,
        start=since,
        blocks=sorted([*own, *standing], key=lambda block: block.span),
        events=timed_events(Span(max(now, shown.start), shown.end)),
        postponed=_postponed(outlook, shown.end),
        risks=outlook.risks,
        days=days,
        elsewhere=elsewhere,
        to_book=[*own, *carried],
        is_afresh=booked.is_afresh,
        differences=moves_between(before, [block.row for block in carried]),
    )


def _postponed(outlook: Outlook, end: datetime) -> list[Postponed]:
    firsts: dict[str, Block] = {}
    for block in outlook.blocks:
        firsts.setdefault(block.key, block)
    later = (one for one in firsts.values() if one.span.start >= end and not one.occurrence_key)
    return [Postponed(one.task, one.title, timezone.localdate(one.span.start)) for one in later]
