"""What each conversation has to say. Code draws it from stored rows, so it is true with or without a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.plan_cards import accept_button, late_button
from agent_app.proactive.attention import Attention
from agent_app.proactive.kinds import Kind
from agent_app.proactive.rhythm import waking_day
from amaya_site.text import shorten, when_text
from schedule_app.agenda import agenda
from schedule_app.channels.base import Button
from schedule_app.channels.markup import escape
from schedule_app.models import Origin, ScheduleItem
from schedule_app.planning.busy import whole_day
from schedule_app.planning.messages import entry_line, risk_section, risk_text, section, short, timeline_lines
from schedule_app.planning.proposals import deadlines_at_risk, plan_propose
from schedule_app.planning.selectors import accepted_blocks, blocks_of, plan_items_on, replaceable_items
from schedule_app.states import OPEN, Status
from tasks_app.models import Priority, Task, TaskKind, TaskOccurrence, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get, occurrences_between
from tasks_app.selectors import by_urgency, overdue_tasks
from tasks_app.times import DAY

MOST_LISTED = 12
MOST_ASKED = 3
NUDGE_AGAIN_AFTER = timedelta(days=7)
UNTOUCHED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Brief:
    opening: str  # Used when the model writes none.
    lines: list[str]  # Telegram's HTML. With none, there is nothing to say.
    buttons: list[Button] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)  # By id, the titles of what it asks about.


@dataclass(frozen=True)
class _Question:
    subject_id: str
    title: str
    text: str
    button: Button | None = None


def brief_for(kind: Kind, attention: Attention, *, now: datetime) -> Brief:
    match kind:
        case Kind.MORNING:
            return _morning(now)
        case Kind.FOLLOW_UP:
            return _asking(_("How is it going?"), _follow_ups(now), late=bool(replaceable_items(waking_day(now))))
        case Kind.NUDGE:
            recently = attention.asked_about(Kind.NUDGE, since=now - NUDGE_AGAIN_AFTER)
            questions = [question for question in _loose_ends(now) if question.subject_id not in recently]
            return _asking(_("In case these have slipped your mind:"), questions)
        case Kind.EVENING:
            return _evening(now)


def _morning(now: datetime) -> Brief:
    today = timezone.localdate(now)
    plan = plan_propose(day=today, now=now)
    suggested = [] if accepted_blocks(today, now=now) else plan.blocks
    lines = [
        *section(_("Today, %(day)s") % {"day": when_text(today)}, _still_ahead(today, now), most=MOST_LISTED),
        *section(_("A plan that fits"), timeline_lines(suggested), most=MOST_LISTED * 2),
        *risk_section(plan.risks),
    ]
    return Brief(_("Good morning!"), lines, [accept_button(plan, handler="accept_plan")] if suggested else [])


def _evening(now: datetime) -> Brief:
    today = waking_day(now)
    tomorrow, left = today + DAY, _due_on(today)
    plan = plan_propose(day=tomorrow, now=now)
    # What is already overdue is for the nudge, which does not repeat itself every night.
    risks = [risk for risk in plan.risks if not risk.is_overdue and risk.task not in {one.task for one in left}]
    lines = [
        *section(_("Done today"), [escape(f"☑️ {short(title)}") for title in _done_on(today)], most=MOST_LISTED),
        *section(_("Still open from today"), [escape(f"• {short(one.title)}") for one in left]),
        *section(_("Tomorrow, %(day)s") % {"day": when_text(tomorrow)}, _still_ahead(tomorrow, now), most=MOST_LISTED),
        *risk_section(risks),
    ]
    buttons = [_done_button(one.task, one.title, one.key) for one in left[:MOST_ASKED]]
    if plan.blocks:
        buttons.append(Button(_("🗓 Plan tomorrow"), f"plan:{tomorrow}"))
    return Brief(_("Here is how today went."), lines, buttons, {one.task.pk: one.title for one in left[:MOST_ASKED]})


def _asking(opening: str, questions: Sequence[_Question], *, late: bool = False) -> Brief:
    firsts: dict[str, _Question] = {}
    for question in questions:
        firsts.setdefault(question.subject_id, question)
    asked = list(firsts.values())[:MOST_ASKED]
    buttons = [question.button for question in asked if question.button] + [late_button()] * late
    lines = [escape(f"• {question.text}") for question in asked]
    return Brief(opening, lines, buttons, {question.subject_id: question.title for question in asked})


def _follow_ups(now: datetime) -> list[_Question]:
    """What the plan had for earlier today, and what is due later today or tomorrow."""
    today = timezone.localdate(now)
    blocks = blocks_of(plan_items_on(today))
    going_on = {block.task.pk for block in blocks if block.span.end > now}
    questions = [
        _about(block.task, block.title, _("“%(title)s” was planned for earlier today."), key=block.occurrence_key)
        for block in blocks
        if block.task.pk not in going_on and _is_open(block.task, block.occurrence_key)
    ]
    for one in _due_on(today) + _due_on(today + DAY):
        if one.over_at_utc > now and not one.task.is_series:
            questions.append(_about(one.task, one.title, _("“%(title)s” is due %(due)s."), due=when_text(one.at)))
    return questions


def _loose_ends(now: datetime) -> list[_Question]:
    """The most pressing first."""
    enough = MOST_ASKED * (NUDGE_AGAIN_AFTER.days + 1)  # However many of them have been asked about lately.
    unanswered = ScheduleItem.objects.filter(
        Q(task=None) | Q(task__status=TaskStatus.TODO, task__is_fixed_time_event=False),
        origin__in=(Origin.QUICK_COMMAND, Origin.TASK),
        priority__in=(Priority.HIGH, Priority.MEDIUM),
        acknowledgment_status=Status.IGNORED,
        answer="",
        reminder_time_utc__gt=now - 2 * DAY,
    )
    untouched = Task.objects.filter(
        status=TaskStatus.TODO,
        priority=Priority.HIGH,
        updated_at_utc__lt=now - UNTOUCHED_FOR,
        **dict.fromkeys(("start_at_utc", "due_at_utc", "reminder_time_utc")),
    )
    overdue, waiting = _("“%(title)s” was due %(due)s."), _("“%(title)s” is important, but still has no date.")
    return [
        *(_Question(one.task.pk, one.title, risk_text(one)) for one in deadlines_at_risk(now) if not one.is_overdue),
        *map(_about_reminder, unanswered.order_by("-reminder_time_utc")[:enough]),
        *(
            _about(task, task.title, overdue, due=when_text(task.due or now))
            for task in by_urgency(overdue_tasks(now=now))[:enough]
        ),
        *(_about(task, task.title, waiting) for task in untouched.order_by("updated_at_utc")[:enough]),
    ]


def _about(task: Task, title: str, text: str, *, key: str = "", **details: str) -> _Question:
    return _Question(task.pk, title, text % {"title": short(title), **details}, _done_button(task, title, key))


def _about_reminder(item: ScheduleItem) -> _Question:
    details = {"title": short(item.title), "when": when_text(item.due_at)}
    text = _("My reminder “%(title)s” of %(when)s went unanswered.") % details
    button = _done_button(item.task, item.title, "") if item.task else None
    return _Question(item.task_id or item.pk, item.title, text, button)


def _done_button(task: Task, title: str, key: str) -> Button:
    label = _("☑️ Done: %(title)s") % {"title": shorten(title, 20)}
    return Button(label, f"finished:{task.pk}:{key.replace(':', '.')}")  # Colons part a button's arguments.


def _is_open(task: Task, key: str) -> bool:
    return not key or bool((occurrence := occurrence_get(task, key)) and occurrence.is_open)


def _still_ahead(day: date, now: datetime) -> list[str]:
    entries = (entry for entry in agenda(start=day, days=1) if entry.status in (TaskStatus.TODO, *OPEN))
    return [entry_line(entry) for entry in entries if not isinstance(entry.at, datetime) or entry.at >= now]


def _due_on(day: date) -> list[Occurrence]:
    span, flexible = whole_day(day), Task.objects.filter(status=TaskStatus.TODO, due_at_utc__isnull=False)
    found = occurrences_between(span.start, span.end, tasks=flexible, most_per_series=MOST_LISTED)
    return [one for one in found if one.kind == TaskKind.DUE]


def _done_on(day: date) -> list[str]:
    done = Q(status=TaskStatus.DONE, completed_at_utc__gte=whole_day(day).start)
    tasks = Task.objects.filter(done).order_by("completed_at_utc").values_list("title", flat=True)
    return [*tasks, *TaskOccurrence.objects.filter(done).values_list("task__title", flat=True)]
