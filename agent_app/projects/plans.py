"""Gives a plan's tasks their days, and turns them into real tasks."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.projects.models import Node
from agent_app.projects.tree import Tree
from amaya_site.accounts.scope import current_user
from amaya_site.times import DAY, instant
from schedule_app.planning import Span, Work, finish_times, free_time
from schedule_app.planning.proposals import plan_propose
from schedule_app.planning.selectors import booked_blocks
from schedule_app.planning.spans import without
from tasks_app.models import Task
from tasks_app.services import task_create

# Minutes a day. The gentlest that meets the deadlines is used, so three months' work is not crammed into one week.
PACES = (90, 180, 300, 24 * 60)
_LOOK_BEYOND = 180 * DAY  # Past the last date that the plan names.


@dataclass(frozen=True)
class Timetable:
    """By node id."""

    days: dict[str, date]  # When each is to be finished, unless there is no time for it at all.
    minutes: dict[str, int]
    late: list[Node]  # What cannot be done by its own deadline.


def timetable(tree: Tree, *, now: datetime) -> Timetable:
    nodes = [tree.root, *tree.all_parts()]
    named_days = {day for node in nodes for day in (node.not_before, node.due) if day}
    free = _time_left_by_other_tasks(now, instant(max([timezone.localdate(now), *named_days]) + _LOOK_BEYOND))
    work = [_work(tree, node) for node in nodes]
    # A task that is fixed to one day, such as a move, may take all of it.
    whole_days = {node.due for node in nodes if node.due and node.due == node.not_before}
    finish = _at_gentlest_pace(work, free, whole_days, now)
    late = _late(work, finish)
    return Timetable(
        days={key: timezone.localdate(at) for key, at in finish.items()},
        minutes={node.pk: sum(leaf.minutes for leaf in tree.leaves(node)) for node in nodes},
        late=[node for node in nodes if node.pk in late],
    )


def plan_tasks_create(tree: Tree, table: Timetable, *, now: datetime) -> Task:
    """Returns the task at the top."""
    tasks: dict[str, Task] = {}
    for node in [tree.root, *tree.all_parts()]:
        is_leaf = not tree.parts(node)
        # A task can be blocked by only one other. The last to finish stands for them all, and its notes name the rest.
        blockers = sorted(_blockers(tree, node), key=lambda other: (table.days.get(other.pk, date.max), other.pk))
        names = _("After: %(titles)s") % {"titles": " · ".join(other.title for other in blockers)}
        tasks[node.pk] = task_create(
            title=node.title,
            content=f"{node.goal}\n{names}" if len(blockers) > 1 else node.goal,
            parent_task=tasks.get(node.parent_id or ""),
            blocked_by_task=tasks[blockers[-1].pk] if blockers else None,
            estimated_duration_minutes=node.minutes if is_leaf else None,
            start=_first_day(tree, node),
            is_fixed_time_event=False,
            due=due_day(tree, node, table, now=now),
            has_default_reminder=is_leaf,
            now=now,
        )
    return tasks[tree.root.pk]


def due_day(tree: Tree, node: Node, table: Timetable, *, now: datetime) -> date | None:
    """Its fitted day, but no later than a deadline that is still ahead. The top task keeps the deadline itself."""
    earliest = max(timezone.localdate(now), _first_day(tree, node) or date.min)
    deadlines = [one.due for one in [node, *tree.ancestors(node)] if one.due and one.due >= earliest]
    if node is tree.root and deadlines:
        return deadlines[0]
    return min(filter(None, [table.days.get(node.pk), *deadlines]), default=None)


def _work(tree: Tree, node: Node) -> Work:
    parts = tree.parts(node)
    start = _first_day(tree, node)
    return Work(
        node.pk,
        minutes=0 if parts else node.minutes,
        deadline=instant(datetime.combine(node.due, time.max)) if node.due else None,
        after=tuple(other.pk for other in parts or _blockers(tree, node)),
        not_before=instant(start) if start else None,
    )


def _first_day(tree: Tree, node: Node) -> date | None:
    return max((one.not_before for one in [node, *tree.ancestors(node)] if one.not_before), default=None)


def _blockers(tree: Tree, node: Node) -> list[Node]:
    return [other for one in [node, *tree.ancestors(node)] for other in tree.dependencies(one)]


def _time_left_by_other_tasks(now: datetime, until: datetime) -> list[Span]:
    """What is booked, or already has a deadline, comes first."""
    plan, booked = plan_propose(day=timezone.localdate(now), now=now), booked_blocks(since=now, now=now)
    pressing = [block for block in [*plan.blocks, *plan.elsewhere] if block.task.due_at_utc]
    return without(free_time(now, until), [block.span for block in [*pressing, *booked.movable, *booked.fixed]])


def _at_gentlest_pace(work: list[Work], free: list[Span], whole_days: Set[date], now: datetime) -> dict[str, datetime]:
    tried = []
    cap = current_user().max_planned_minutes or PACES[-1]
    for minutes in sorted({min(pace, cap) for pace in PACES}):
        finish = finish_times(work, _paced(free, timedelta(minutes=minutes), whole_days), since=now)
        if len(finish) == len(work) and not _late(work, finish):
            return finish
        tried.append(finish)
    return min(reversed(tried), key=lambda finish: len(_late(work, finish)))


def _late(work: list[Work], finish: dict[str, datetime]) -> set[str]:
    return {one.key for one in work if one.deadline and (one.key not in finish or finish[one.key] > one.deadline)}


def _paced(free: list[Span], a_day: timedelta, whole_days: Set[date]) -> list[Span]:
    spans, minutes_used = [], Counter[date]()
    for span in free:
        day = timezone.localdate(span.start)
        room = span.length if day in whole_days else a_day - timedelta(minutes=minutes_used[day])
        if room > timedelta():
            spans.append(Span(span.start, min(span.end, span.start + room)))
            minutes_used[day] += spans[-1].minutes
    return spans
