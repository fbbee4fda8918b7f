"""/history, and its buttons: choose a task, turn a page, pick an entry and correct its outcome."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Self

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.outcomes import correct_occurrence, correct_reminder
from agent_app.bot.handlers.month_grid import grid_if_any
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.paging import closable, paginate
from agent_app.conversation.offline.periods import Period, read_period
from amaya_site.errors import NotFound
from amaya_site.text import one_line, shorten, when_text, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.history import Entry, History, history_of_days
from schedule_app.planning.messages import short
from schedule_app.reminders.selectors import reminder_get
from tasks_app.models import Outcome, Task
from tasks_app.selectors import matching, task_get

DEFAULT_DAYS = 7  # With no task. One task is shown from its beginning.
MOST_CHOICES = 8
ICONS = {Outcome.DONE: "☑️", Outcome.SKIPPED: "⏭", Outcome.MISSED: "⚠️", Outcome.OPEN: "▫️", Outcome.PAUSED: "⏸"}
_CORRECTIONS = {"d": Outcome.DONE, "s": Outcome.SKIPPED, "m": Outcome.MISSED, "o": Outcome.OPEN}
_PACKED = re.compile(r"([ta])([0-9a-f]{5})([0-9a-f]{5})(\d{1,3})")
_PER_ROW = 4


@dataclass(frozen=True)
class _View:
    task_id: str  # Empty for everything.
    first: date | None = None
    last: date | None = None
    page: int = 1

    @classmethod
    def unpack(cls, subject_id: str, packed: str) -> Self:
        if not (match := _PACKED.fullmatch(packed)):
            raise NotFound(_("That button no longer works."))
        first, last = (date.fromordinal(day) if (day := int(digits, 16)) else None for digits in match.group(2, 3))
        return cls(subject_id if match[1] == "t" else "", first, last, int(match[4]))

    @property
    def packed_span(self) -> str:
        """Terse, since a button has 64 bytes for this, the page, an id and an occurrence's key."""
        days = "".join(f"{day.toordinal() if day else 0:05x}" for day in (self.first, self.last))
        return f"{'t' if self.task_id else 'a'}{days}"

    @property
    def packed(self) -> str:
        return f"{self.packed_span}{self.page}"

    @property
    def task(self) -> Task | None:
        return task_get(self.task_id) if self.task_id else None

    def read(self, now: datetime) -> History:
        return history_of_days(first=self.first, last=self.last, now=now, task=self.task)

    def entry(self, subject_id: str, key: str, now: datetime) -> Entry:
        for entry in self.read(now).entries:
            if _address(entry) == f"{subject_id}:{key}":
                return entry
        raise NotFound(_("That button no longer works."))


@command(
    "history", gettext_lazy("What was done, skipped and missed: /history pills last month"), order=35, atomic=False
)
def history_command(request: Request, text: str) -> Outgoing:
    today, text = timezone.localdate(request.now), one_line(text)
    is_a_title = bool(text) and Task.objects.filter(title__iexact=text).exists()  # Such as "Plan this week".
    period, name = (None, text) if is_a_title else read_period(text, today=today)
    if not name:
        period = period or Period(today - timedelta(days=DEFAULT_DAYS - 1), today)
        return _with_grid(_View("", period.first, period.last), request.now)
    view = _View("", period.first, period.last) if period else _View("")
    tasks = _tasks_called(name)
    if len(tasks) == 1:
        return _with_grid(replace(view, task_id=tasks[0].pk), request.now)
    lines = [escape(_("Which task do you mean?"))]
    if len(tasks) > MOST_CHOICES:
        lines.append(italic(_("More tasks match. Add a word to narrow them down.")))
    rows = [
        [Button(_choice_label(task), f"history:{task.pk}:{replace(view, task_id=task.pk).packed}")]
        for task in tasks[:MOST_CHOICES]
    ]
    return Outgoing("\n".join(lines), rows)


@button("history")
def turn_page(request: Request, task_id: str, packed: str, page: str = "") -> None:
    request.turn_to(_page(_View.unpack(task_id, packed + page), request.now))


@button("hpick")
def pick_entry(request: Request, subject_id: str, key: str, packed: str) -> None:
    view = _View.unpack(subject_id, packed)
    entry = view.entry(subject_id, key, request.now)
    can_be_missed = not entry.task_id or task_get(entry.task_id).is_reminder_only
    choices = [
        Button(f"{ICONS[outcome]} {outcome.label}", f"hset:{letter}:{_address(entry)}:{packed}")
        for letter, outcome in _CORRECTIONS.items()
        if outcome != entry.outcome and (can_be_missed or outcome != Outcome.MISSED)
    ]
    text = f"{escape(_entry_text(entry, request.now, titled=True))}\n{escape(_('What should it be instead?'))}"
    back = Button(_("◀ Back to the list"), f"history:{view.task_id}:{packed}")
    request.turn_to(Outgoing(text, [choices, [back]]))


@button("hset")
def correct_entry(request: Request, letter: str, subject_id: str, key: str, packed: str) -> None:
    if (outcome := _CORRECTIONS.get(letter)) is None:
        raise NotFound(_("That button no longer works."))
    view = _View.unpack(subject_id, packed)
    entry = view.entry(subject_id, key, request.now)
    if entry.outcome != outcome and entry.task_id:
        correct_occurrence(request, task_get(entry.task_id), entry.key, outcome)
    elif entry.outcome != outcome:
        correct_reminder(request, reminder_get(subject_id), outcome)
    request.turn_to(_page(view, request.now))


def _with_grid(view: _View, now: datetime) -> Outgoing:
    """The list, followed by the grid of the span's last month where there is one."""
    page, today = _page(view, now), timezone.localdate(now)
    if grid := grid_if_any(min(view.last or today, today), now=now, task=view.task):
        outbox.post(closable(page))
    return grid or page


def _tasks_called(name: str) -> list[Task]:
    """Those with just that title if there are any. Series come first, since they have the most history."""
    tasks = Task.objects.order_by("-series_start", "-created_at_utc")
    found = list(tasks.filter(title__iexact=name)[: MOST_CHOICES + 1]) or list(
        matching(tasks, name)[: MOST_CHOICES + 1]
    )
    if not found:
        text = _("No task matches “%(name)s”. Try “/history last month”, which lists single reminders too.")
        raise NotFound(text % {"name": shorten(name, 40)})
    return found


def _choice_label(task: Task) -> str:
    """With its date, which tells apart tasks of the same title."""
    at = task.due_at_utc or task.start_at_utc or task.reminder_time_utc or task.created_at_utc
    return f"{'🔁 ' * task.is_series}{shorten(task.title, 30)} · {with_near_days(when_text(timezone.localdate(at)))}"


def _page(view: _View, now: datetime) -> Outgoing:
    found, task = view.read(now), view.task
    heading = (
        _("History of “%(title)s”") % {"title": short(task.title)} if task else _("What was done, skipped and missed")
    )
    lines = [bold(heading), escape(_span_text(view))]
    if not found.entries:
        return Outgoing("\n".join([*lines, escape(_("Nothing was due or done in that time."))]))
    page, arrows = paginate(found.entries[::-1], str(view.page), button=f"history:{view.task_id}:{view.packed_span}")
    lines += [escape(_totals_text(found)), ""]
    packed, picks = replace(view, page=page.number).packed, []
    for number, entry in enumerate(page, page.start_index()):
        lines.append(escape(f"{number}. {_entry_text(entry, now, titled=not task)}"))
        picks.append(Button(f"✏️ {number}", f"hpick:{_address(entry)}:{packed}"))
    if found.is_truncated:
        note = _("Only the latest %(count)s are listed. The totals count them all.")
        lines.append(italic(note % {"count": len(found.entries)}))
    lines += ["", italic(_("Tap a number to correct it."))]
    rows = [picks[start : start + _PER_ROW] for start in range(0, len(picks), _PER_ROW)]
    return Outgoing("\n".join(lines), [*rows, arrows])


def _span_text(view: _View) -> str:
    if not (view.first and view.last):
        return _("From the beginning")
    return when_text(view.first) if view.first == view.last else f"{when_text(view.first)} – {when_text(view.last)}"


def _totals_text(found: History) -> str:
    always = (Outcome.DONE, Outcome.SKIPPED, Outcome.MISSED)
    shown = [outcome for outcome in ICONS if outcome in always or found.shown_total(outcome)]
    totals = [f"{outcome.label} {found.shown_total(outcome)}" for outcome in shown]
    if found.overdue:
        totals.append(f"{_('Overdue')} {found.overdue}")
    return " · ".join(totals)


def _entry_text(entry: Entry, now: datetime, *, titled: bool) -> str:
    title = f" {short(entry.title)}" if titled else ""
    icon = "❗" if entry.is_overdue(now) else ICONS[entry.outcome]
    return f"{icon} {when_text(entry.at)}{title} · {entry.label(now)}"


def _address(entry: Entry) -> str:
    return f"{entry.task_id or entry.schedule_item_id}:{re.sub('[-:]', '', entry.key)}"
