"""What each conversation has to say. Code draws it from stored rows, so it is true with or without a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.plan import accept_button, late_button
from agent_app.conversation.offline.history import finished_texts
from agent_app.proactive.active_hours import waking_day
from agent_app.proactive.backoff import Attention
from agent_app.proactive.kinds import Kind
from agent_app.proactive.misses import misses_by_subject, subject_id_of
from amaya_site.text import shorten, when_text
from amaya_site.times import DAY
from schedule_app.agenda import AgendaEntry, agenda_of_days
from schedule_app.channels.base import Button
from schedule_app.channels.markup import escape
from schedule_app.history import Entry, history
from schedule_app.models import Origin, ScheduleItem
from schedule_app.planning.busy import whole_day
from schedule_app.planning.messages import entry_line, risk_section, risk_text, section, short, timeline_lines
from schedule_app.planning.proposals import deadlines_at_risk, plan_propose
from schedule_app.planning.selectors import accepted_blocks, blocks_of, plan_items_on, replaceable_items
from schedule_app.states import OPEN, Status
from tasks_app.models import Outcome, Priority, Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get, occurrences_between
from tasks_app.outcomes import overdue_occurrences
from tasks_app.selectors import by_urgency, overdue_tasks

MOST_LISTED = 12
MOST_ASKED = 3
MOST_MISSES = 8
MOST_OF_A_SERIES = 4  # In one day. A denser series gets a single line.
_MOST_REPEATS = 3000  # Room for a series that comes every minute.
NUDGE_AGAIN_AFTER = timedelta(days=7)
UNTOUCHED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Brief:
    opening: str  # Used when the model writes none.
    lines: list[str]  # Telegram's HTML. With none, there is nothing to say.
    buttons: list[Button] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)  # By id, the titles of what it asks about.
    misses: list[list[Entry]] = field(default_factory=list)  # By task. They are shown above the lines.


@dataclass(frozen=True)
class _Question:
    subject_id: str
    title: str
    text: str
    button: Button | None = None


def brief_for(kind: Kind, attention: Attention, *, now: datetime) -> Brief:
    misses = misses_by_subject(now) if kind.raises_misses else []
    brief = _brief_of_kind(kind, attention, now)
    more = _("More was missed than fits here. /history lists it all.")
    lines = [escape(more), *brief.lines] if len(misses) > MOST_MISSES else brief.lines
    return replace(brief, lines=lines, misses=misses[:MOST_MISSES])


def _brief_of_kind(kind: Kind, attention: Attention, now: datetime) -> Brief:
    match kind:
        case Kind.MORNING:
            return _morning(now)
        case Kind.FOLLOW_UP:
            return _question_brief(
                _("How is it going?"), _follow_ups(now), late=bool(replaceable_items(waking_day(now)))
            )
        case Kind.NUDGE:
            recently = attention.asked_about(Kind.NUDGE, since=now - NUDGE_AGAIN_AFTER)
            questions = [question for question in _neglected_tasks(now) if question.subject_id not in recently]
            return _question_brief(_("In case these have slipped your mind:"), questions)
        case Kind.EVENING:
            return _evening(now)


def _morning(now: datetime) -> Brief:
    today = timezone.localdate(now)
    plan = plan_propose(day=today, now=now)
    suggested = [] if accepted_blocks(today, now=now) else plan.blocks
    overdue = _overdue_series(now)
    lines = [
        *section(_("Today, %(day)s") % {"day": when_text(today)}, _agenda_lines(today, now), most=MOST_LISTED),
        *section(_("A plan that fits"), timeline_lines(suggested), most=MOST_LISTED * 2),
        *section(_("Overdue"), _bullets(overdue)),
        *risk_section([risk for risk in plan.risks if not (risk.is_overdue and risk.task.is_series)]),
    ]
    buttons = _buttons(overdue[:MOST_ASKED]) + ([accept_button(plan, handler="accept_plan")] if suggested else [])
    return Brief(_("Good morning!"), lines, buttons, _titles(overdue[:MOST_ASKED]))


def _evening(now: datetime) -> Brief:
    today = waking_day(now)
    tomorrow, since, until = today + DAY, whole_day(today).start, max(whole_day(today).end, now)
    entries = history(since=since, until=until, now=now).entries
    left, overdue = _still_open_on(today, entries, now), _overdue_series(now, before=since)
    plan = plan_propose(day=tomorrow, now=now)
    # A one-off that is already overdue is for the nudge, which does not repeat itself every night.
    risks = [risk for risk in plan.risks if not risk.is_overdue and risk.task.pk not in _titles(left)]
    done = [escape(text) for text in finished_texts(entries, since=since, until=until)]
    lines = [
        *section(_("Done today"), done, most=MOST_LISTED),
        *section(_("Still open from today"), _bullets(left)),
        *section(_("Overdue"), _bullets(overdue)),
        *section(_("Tomorrow, %(day)s") % {"day": when_text(tomorrow)}, _agenda_lines(tomorrow, now), most=MOST_LISTED),
        *risk_section(risks),
    ]
    # One button a task, for its oldest occurrence: two with the same label could not be told apart.
    asked = [one for one in left if one.subject_id not in _titles(overdue)][:MOST_ASKED] + overdue[:MOST_ASKED]
    buttons = _buttons(asked)
    if plan.blocks:
        buttons.append(Button(_("🗓 Plan tomorrow"), f"plan:{tomorrow}"))
    return Brief(_("Here is how today went."), lines, buttons, _titles(asked))


def _still_open_on(day: date, entries: list[Entry], now: datetime) -> list[_Question]:
    """The day's open deadlines, and what has rung but is neither done nor yet missed. One for each task."""
    left: dict[str, _Question] = {}
    for one in _due_on(day):
        left.setdefault(one.task.pk, _task_question(one.task, one.title, "%(title)s", key=one.key))
    for entry in entries:
        if entry.outcome == Outcome.OPEN and isinstance(entry.at, datetime) and entry.at <= now:
            left.setdefault(subject_id_of(entry), _Question(subject_id_of(entry), entry.title, short(entry.title)))
    return list(left.values())


def _question_brief(opening: str, questions: Sequence[_Question], *, late: bool = False) -> Brief:
    firsts: dict[str, _Question] = {}
    for question in questions:
        firsts.setdefault(question.subject_id, question)
    asked = list(firsts.values())[:MOST_ASKED]
    buttons = [*_buttons(asked), late_button()] if late else _buttons(asked)
    return Brief(opening, _bullets(asked), buttons, _titles(asked))


def _follow_ups(now: datetime) -> list[_Question]:
    """What the plan had for earlier today, and what is due later today or tomorrow."""
    today = timezone.localdate(now)
    blocks = blocks_of(plan_items_on(today))
    going_on = {block.task.pk for block in blocks if block.span.end > now}
    questions = [
        _task_question(
            block.task, block.title, _("“%(title)s” was planned for earlier today."), key=block.occurrence_key
        )
        for block in blocks
        if block.task.pk not in going_on and _is_open(block.task, block.occurrence_key)
    ]
    for one in _due_on(today) + _due_on(today + DAY):
        if one.over_at_utc > now and not one.task.is_series:
            questions.append(
                _task_question(one.task, one.title, _("“%(title)s” is due %(due)s."), due=when_text(one.at))
            )
    return questions


def _neglected_tasks(now: datetime) -> list[_Question]:
    """The most pressing first."""
    enough = MOST_ASKED * (NUDGE_AGAIN_AFTER.days + 1)  # However many of them have been asked about lately.
    unanswered = ScheduleItem.objects.filter(
        task__in=Task.objects.filter(status=TaskStatus.TODO, is_fixed_time_event=False, series_start="").exclude(
            due_at_utc=None
        ),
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
    waiting = _("“%(title)s” is important, but still has no date.")
    return [
        *(_Question(one.task.pk, one.title, risk_text(one)) for one in deadlines_at_risk(now) if not one.is_overdue),
        *map(_reminder_question, unanswered.order_by("-reminder_time_utc")[:enough]),
        *_overdue(by_urgency(overdue_tasks(now=now))[:enough], now),
        *(_task_question(task, task.title, waiting) for task in untouched.order_by("updated_at_utc")[:enough]),
    ]


def _overdue(tasks: Iterable[Task], now: datetime, *, before: datetime | None = None) -> list[_Question]:
    """About the oldest occurrence of each."""
    questions, by_id = [], {task.pk: task for task in tasks}
    found = overdue_occurrences(by_id.values(), now=now)
    for pk, task in by_id.items():
        if owed := [one for one in found.get(pk, ()) if not before or one.over_at_utc < before]:
            oldest, text = owed[0], _("“%(title)s” was due %(due)s.")
            if len(owed) > 1:
                text = _("“%(title)s” is overdue %(count)s times, the first from %(due)s.")
            due = when_text(oldest.due or oldest.at)
            questions.append(_task_question(task, oldest.title, text, key=oldest.key, due=due, count=str(len(owed))))
    return questions


def _overdue_series(now: datetime, *, before: datetime | None = None) -> list[_Question]:
    """They are in every greeting and review until answered, or the next occurrence would hide them."""
    return _overdue(by_urgency(overdue_tasks(now=now).exclude(series_start=""))[:MOST_LISTED], now, before=before)


def _bullets(questions: Sequence[_Question]) -> list[str]:
    return [escape(f"• {question.text}") for question in questions]


def _buttons(questions: Sequence[_Question]) -> list[Button]:
    return [question.button for question in questions if question.button]


def _titles(questions: Sequence[_Question]) -> dict[str, str]:
    return {question.subject_id: question.title for question in questions}


def _task_question(task: Task, title: str, text: str, *, key: str = "", **details: str) -> _Question:
    return _Question(task.pk, title, text % {"title": short(title), **details}, _done_button(task, title, key))


def _reminder_question(item: ScheduleItem) -> _Question:
    details = {"title": short(item.title), "when": when_text(item.due_at)}
    text = _("My reminder “%(title)s” went unanswered on %(when)s.") % details
    button = _done_button(item.task, item.title, "") if item.task else None
    return _Question(item.task_id or item.pk, item.title, text, button)


def _done_button(task: Task, title: str, key: str) -> Button:
    label = _("☑️ Done: %(title)s") % {"title": shorten(title, 20)}
    return Button(label, f"finished:{task.pk}:{key.replace(':', '.')}")  # Colons part a button's arguments.


def _is_open(task: Task, key: str) -> bool:
    return not key or bool((occurrence := occurrence_get(task, key)) and occurrence.is_open)


def _agenda_lines(day: date, now: datetime) -> list[str]:
    by_task: dict[object, list[AgendaEntry]] = defaultdict(list)
    ahead = [
        entry
        for entry in agenda_of_days(start=day, days=1, most_repeats=_MOST_REPEATS).entries
        if entry.status in (TaskStatus.TODO, *OPEN) and (not isinstance(entry.at, datetime) or entry.at >= now)
    ]
    for entry in ahead:
        by_task[entry.task_id, entry.origin].append(entry)
    lines = []
    for entry in ahead:
        same = by_task[entry.task_id, entry.origin]
        if entry.origin != Origin.RECURRING or len(same) <= MOST_OF_A_SERIES:
            lines.append(entry_line(entry))
        elif entry is same[0]:
            lines.append(f"{entry_line(entry)} · {escape(_('repeats through the day'))}")
    return lines


def _due_on(day: date) -> list[Occurrence]:
    span, flexible = whole_day(day), Task.objects.filter(status=TaskStatus.TODO, due_at_utc__isnull=False)
    found = occurrences_between(span.start, span.end, tasks=flexible, most_per_series=MOST_LISTED)
    return [one for one in found if one.kind == TaskKind.DUE]
