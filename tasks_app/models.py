from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from amaya_site.hours import validate_hours
from amaya_site.prepared import prepared
from amaya_site.times import When

MAX_TITLE_CHARS = 500
MAX_NAME_CHARS = 100
MAX_UNIT_CHARS = 20
DENSE_RULE = "FREQ=MINUTELY"
COMPLETION_RULE = "X-FROM=COMPLETION"
AS_NEEDED_RULE = "X-AS-NEEDED=TRUE"


class Priority(models.TextChoices):
    """Declared from the most urgent to the least."""

    HIGH = "high", _("High")
    MEDIUM = "medium", _("Medium")
    LOW = "low", _("Low")
    NONE = "none", pgettext_lazy("priority", "None")


PRIORITY_RANK = {priority: rank for rank, priority in enumerate(Priority.values)}


class TaskStatus(models.TextChoices):
    TODO = "todo", _("To do")
    DONE = "done", _("Done")
    CANCELLED = "cancelled", _("Cancelled")


class Outcome(models.TextChoices):
    """What became of an occurrence."""

    OPEN = "open", pgettext_lazy("outcome", "Open")
    DONE = "done", pgettext_lazy("outcome", "Done")
    SKIPPED = "skipped", pgettext_lazy("outcome", "Skipped")
    PAUSED = "paused", pgettext_lazy("outcome", "Paused")
    MISSED = "missed", pgettext_lazy("outcome", "Missed")


# An occurrence stores its outcome in the words of a task's status, where those have one for it.
STATUS_OF: dict[Outcome, str] = {
    Outcome.OPEN: TaskStatus.TODO.value,
    Outcome.DONE: TaskStatus.DONE.value,
    Outcome.SKIPPED: TaskStatus.CANCELLED.value,
    Outcome.PAUSED: "paused",
    Outcome.MISSED: "missed",
}
OUTCOME_OF = {status: outcome for outcome, status in STATUS_OF.items()}


def _sql(template: str, *columns: str | models.Func) -> models.Func:
    return models.Func(*columns, template=template.format("%(expressions)s"), output_field=models.TextField())


# By priority; within it the soonest, then the series, then the undated. The constants are written into the SQL,
# because SQLite uses an index on an expression only for a query that has no parameters in their place.
_LATER_IF_SERIES = _sql("CASE WHEN {} > '' THEN 'later' END", "series_start")
BY_PRIORITY = _sql(f"INSTR('{' '.join(PRIORITY_RANK)}', {{}})", "priority")
URGENCY = (
    BY_PRIORITY,
    _sql("COALESCE({}, 'never')", _LATER_IF_SERIES, "due_at_utc", "start_at_utc", "reminder_time_utc"),
    models.F("task_id"),
)


# What a list of tasks or a calendar never shows. Deferring it matters, since decoding rows is most of their cost.
DETAIL_COLUMNS = (
    *("content", "reminder_prompt", "attachments", "external_source", "external_key"),
    *("completed_at_utc", "series_over_at_utc"),
)


class TaskKind(models.TextChoices):
    """What a task's place in the calendar means."""

    EVENT = "event", _("Event")
    DUE = "due", _("Deadline")
    REMINDER = "reminder", _("Reminder")


class BuiltInList(models.TextChoices):
    """The lists that every user has. The value is the stored name, and the label is its translation."""

    INBOX = "Inbox", pgettext_lazy("list", "Inbox")
    TASK = "Task", pgettext_lazy("list", "Task")
    ROUTINE = "Routine", pgettext_lazy("list", "Routine")
    CHECKLIST = "Checklist", pgettext_lazy("list", "Checklist")


class TaskList(UserData):
    task_list_id = ulid_primary_key()
    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS, unique=True)
    planned = models.BooleanField(_("planned"), null=True, blank=True)  # If unset, its name decides.
    hours = models.JSONField(_("own hours"), default=dict, blank=True, validators=[validate_hours])
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")
        ordering = ["task_list_id"]

    @property
    def is_built_in(self) -> bool:
        return self.name in BuiltInList.values

    @property
    def label(self) -> str:
        return str(BuiltInList(self.name).label) if self.is_built_in else self.name


class TaskGroup(UserData):
    task_group_id = ulid_primary_key()
    task_list = models.ForeignKey(TaskList, models.CASCADE, related_name="groups", verbose_name=_("list"))
    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = _("group")
        verbose_name_plural = _("groups")
        ordering = ["task_group_id"]
        constraints = [models.UniqueConstraint(fields=["task_list", "name"], name="one_group_of_a_name_in_a_list")]


class Task(UserData):
    """Write it through tasks_app.services, which keep the times consistent and the reminders in step."""

    task_id = ulid_primary_key()
    task_list = models.ForeignKey(TaskList, models.PROTECT, related_name="tasks", verbose_name=_("list"))
    task_group = models.ForeignKey(
        TaskGroup, models.SET_NULL, null=True, blank=True, related_name="tasks", verbose_name=_("group")
    )
    title = models.CharField(_("title"), max_length=MAX_TITLE_CHARS)
    content = models.TextField(_("notes"), blank=True)
    priority = models.CharField(_("priority"), max_length=6, choices=Priority, default=Priority.MEDIUM)
    status = models.CharField(_("status"), max_length=9, choices=TaskStatus, default=TaskStatus.TODO)
    created_at_utc = models.DateTimeField(_("created"), default=timezone.now)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)
    completed_at_utc = models.DateTimeField(_("completed"), null=True, blank=True)
    closed_by = models.CharField(_("closed by"), max_length=40, blank=True, editable=False)
    estimated_duration_minutes = models.PositiveIntegerField(_("estimate in minutes"), null=True, blank=True)
    parent_task = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="subtasks", verbose_name=_("parent task")
    )
    blocked_by_task = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="blocks", verbose_name=_("blocked by")
    )
    attachments = models.JSONField(_("attachments"), default=list, blank=True)

    # The instants are always filled, so that one column sorts and filters. When only a day was given, the date
    # beside it is the truth, and the instant is that day's first second (a start) or last (an end, a deadline).
    is_fixed_time_event = models.BooleanField(_("fixed-time event"), default=False)
    busy = models.BooleanField(_("takes the whole day"), default=False)  # Said of an all-day event.
    start_at_utc = models.DateTimeField(_("starts"), null=True, blank=True, db_index=True)
    start_date = models.DateField(_("first day"), null=True, blank=True)
    end_at_utc = models.DateTimeField(_("ends"), null=True, blank=True)
    end_date = models.DateField(_("last day"), null=True, blank=True)
    due_at_utc = models.DateTimeField(_("due"), null=True, blank=True, db_index=True)
    due_date = models.DateField(_("day due"), null=True, blank=True)
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    is_zone_pinned = models.BooleanField(_("keeps its own time zone"), default=False)

    reminder_time_utc = models.DateTimeField(_("first reminder"), null=True, blank=True, db_index=True)
    reminder_prompt = models.TextField(_("context for the reminder"), blank=True)
    has_default_reminder = models.BooleanField(_("default reminder"), default=True)
    tell_contacts_after_minutes = models.PositiveIntegerField(_("tell contacts after (minutes)"), null=True, blank=True)
    # Contacts hear nothing about a reminder that arrived before this.
    tell_contacts_from_utc = models.DateTimeField(null=True, blank=True, editable=False)
    # When the times were last set. A reminder that was already past by then is never sent.
    armed_at_utc = models.DateTimeField(null=True, blank=True, editable=False)
    # From this time on, every occurrence that came due has a row.
    recorded_since_utc = models.DateTimeField(null=True, blank=True, editable=False)

    recurrence_rule = models.TextField(_("repeat rule"), blank=True)
    recurrence_end_at_utc = models.DateTimeField(_("repeats until"), null=True, blank=True)
    # Occurrence keys (see times.to_key). `series_start` is empty unless the task repeats.
    series_start = models.CharField(max_length=19, blank=True, editable=False)
    # A time by which a series has surely run out, so that old ones cost nothing. Empty if it goes on for ever.
    series_over_at_utc = models.DateTimeField(null=True, blank=True, editable=False)
    extra_dates = models.JSONField(_("extra dates"), default=list, blank=True)

    is_medicine = models.BooleanField(_("medicine"), default=False)
    nag_every_minutes = models.PositiveIntegerField(_("minutes between nags"), null=True, blank=True)
    # The steps of a dose that changes (see tasks_app.courses).
    taper = models.JSONField(_("taper"), default=list, blank=True)
    # Past ones too (see tasks_app.pauses), and when the user is next told that one has ended or still goes on.
    pauses = models.JSONField(default=list, blank=True, editable=False)
    pause_notice_at_utc = models.DateTimeField(null=True, blank=True, editable=False, db_index=True)

    external_source = models.CharField(_("imported from"), max_length=100, blank=True)
    external_key = models.TextField(_("id at the source"), blank=True)

    class Meta:
        verbose_name = _("task")
        verbose_name_plural = _("tasks")
        constraints = [
            models.UniqueConstraint(
                fields=["external_key", "external_source"],
                condition=models.Q(external_key__gt=""),
                name="one_task_for_an_external_key",
            )
        ]
        indexes = [
            models.Index(fields=["external_key", "external_source"]),
            models.Index(fields=["end_at_utc", "start_at_utc"]),
            models.Index(fields=["series_start"], condition=models.Q(series_start__gt=""), name="series"),
            models.Index(*URGENCY, "status", name="by_urgency"),
        ]

    @property
    def start(self) -> When | None:
        return self.start_date or self.start_at_utc

    @property
    def end(self) -> When | None:
        """As a date, it is the last day of the event, not the day after."""
        return self.end_date or self.end_at_utc

    @property
    def due(self) -> When | None:
        return self.due_date or self.due_at_utc

    @property
    def anchor(self) -> When | None:
        """The time that reminders are relative to, and that a series repeats from."""
        return self.start if self.is_fixed_time_event else self.due or self.start or self.reminder_time_utc

    @property
    def kind(self) -> TaskKind:
        if self.is_fixed_time_event:
            return TaskKind.EVENT
        return TaskKind.DUE if self.due_at_utc else TaskKind.REMINDER

    @property
    def is_reminder_only(self) -> bool:
        return bool(self.reminder_time_utc) and not (self.start_at_utc or self.due_at_utc)

    @property
    def needs_outcome(self) -> bool:
        """An event that has passed needs none."""
        return self.is_reminder_only or self.kind == TaskKind.DUE

    @property
    def armed_at(self) -> datetime:
        return self.armed_at_utc or self.created_at_utc

    @cached_property
    def asked_reminders(self) -> "list[TaskReminder]":
        if not self.reminder_time_utc:  # Most have none, which saves the query.
            return []
        is_prefetched = "reminders" in getattr(self, "_prefetched_objects_cache", ())
        return list(self.reminders.all()) if is_prefetched else _reminders_of([self.pk])

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self.__dict__.pop("asked_reminders", None)
        super().refresh_from_db(*args, **kwargs)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def is_series(self) -> bool:
        return bool(self.series_start)

    @property
    def repeats_after_completion(self) -> bool:
        return self.is_series and COMPLETION_RULE in self.recurrence_rule

    @property
    def is_as_needed(self) -> bool:
        """Such a series plans nothing. Its interval is the least that should lie between two doses."""
        return self.is_series and AS_NEEDED_RULE in self.recurrence_rule

    @property
    def keeps_to_calendar(self) -> bool:
        """Whether it is a series whose dates do not depend on what the user does."""
        return self.is_series and not (self.repeats_after_completion or self.is_as_needed)

    @property
    def is_dense(self) -> bool:
        """Whether it repeats by the minute."""
        return DENSE_RULE in self.recurrence_rule

    @property
    def is_open(self) -> bool:
        return self.status == TaskStatus.TODO

    def is_overdue(self, now: datetime) -> bool:
        return self.is_open and not self.is_series and self.due_at_utc is not None and self.due_at_utc < now


class TaskReminder(UserData):
    """A reminder that was asked for. The default ones are worked out when needed, and are not stored."""

    task_reminder_id = ulid_primary_key()
    task = models.ForeignKey(Task, models.CASCADE, related_name="reminders", verbose_name=_("task"))
    at_utc = models.DateTimeField(_("reminder time"), db_index=True)
    # How long before the task's anchor, which is how it follows a moved task and repeats with a series.
    lead = models.DurationField(_("ahead by"))

    class Meta:
        verbose_name = _("reminder")
        verbose_name_plural = _("reminders")
        ordering = ["at_utc"]


class TaskOccurrence(UserData):
    """The record of one occurrence: that it came due, what became of it, and what the user said about it.

    One that lies ahead and has not been touched has no row, or a blank one.
    """

    task_occurrence_id = ulid_primary_key()
    # Years of rows cannot be deleted, or copied for Undo, in one short transaction. So they outlive their task for as
    # long as its deletion can be undone, and housekeeping removes them.
    task = models.ForeignKey(
        Task, models.DO_NOTHING, db_constraint=False, related_name="exceptions", verbose_name=_("task")
    )
    key = models.CharField(_("planned for"), max_length=19, db_index=True, blank=True)  # Empty for a one-off task.
    title = models.CharField(_("title"), max_length=MAX_TITLE_CHARS, blank=True)
    moved_to = models.CharField(_("moved to"), max_length=19, blank=True, db_index=True)
    moved_end = models.CharField(_("ends"), max_length=19, blank=True)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)

    # Set once it has come due. From then on neither an edit of the series nor a change of zone moves it.
    due_at_utc = models.DateTimeField(_("due"), null=True, blank=True, db_index=True)
    status = models.CharField(
        _("status"),
        max_length=9,
        choices=[(status, outcome.label) for outcome, status in STATUS_OF.items()],
        default=TaskStatus.TODO,
    )
    completed_at_utc = models.DateTimeField(_("completed"), null=True, blank=True)
    decided_at_utc = models.DateTimeField(_("decided"), null=True, blank=True)
    decided_by = models.CharField(_("decided by"), max_length=40, blank=True)
    seen_at_utc = models.DateTimeField(_("seen"), null=True, blank=True)
    raised_at_utc = models.DateTimeField(null=True, blank=True)  # When a miss was first put to the user.
    # How much of a habit was done this time, such as 5 km.
    amount = models.DecimalField(max_digits=12, decimal_places=3, null=True, blank=True)
    unit = models.CharField(max_length=MAX_UNIT_CHARS, blank=True, default="")

    # By ring key: what the user said about that ring (see tasks_app.overrides), and when it rang, in ISO 8601.
    ring_overrides = models.JSONField(default=dict, blank=True)
    rung = models.JSONField(default=dict, blank=True)
    rang_at_utc = models.DateTimeField(null=True, blank=True)  # The latest of those times.
    # When this one alone was last moved or reopened. It does for its rings what the task's own does for all.
    armed_at_utc = models.DateTimeField(null=True, blank=True)
    # How late a ring can come that is out of its usual place, so that it is found however old the occurrence is.
    rings_until_utc = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        verbose_name = _("occurrence")
        verbose_name_plural = _("occurrences")
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["task", "key"], name="one_row_for_an_occurrence")]
        indexes = [
            models.Index(fields=["task", "updated_at_utc"]),
            models.Index(fields=["task", "rang_at_utc"]),
            models.Index(fields=["status", "due_at_utc"]),
            models.Index(fields=["status", "decided_at_utc"]),
        ]

    @property
    def is_open(self) -> bool:
        return self.status == TaskStatus.TODO

    def arm(self, now: datetime) -> None:
        """In memory. A ring that the change has left in the past then falls back, rather than being dropped."""
        self.armed_at_utc = self.updated_at_utc = now
        self.rings_until_utc = max(now, self.rings_until_utc or now)


class Stock(UserData):
    """A count of what a task uses up. What is left is never stored: `tasks_app.stock` works it out."""

    stock_id = ulid_primary_key()
    task = models.OneToOneField(Task, models.CASCADE, related_name="stock", verbose_name=_("task"))
    count = models.DecimalField(max_digits=12, decimal_places=3)  # As counted, plus what has been bought since.
    counted_at_utc = models.DateTimeField()
    per_occurrence = models.DecimalField(_("used each time"), max_digits=12, decimal_places=3, default=1)
    # Each is [until when in ISO 8601, how much], oldest first, so that a new dose does not rewrite those taken.
    earlier_amounts = models.JSONField(default=list, blank=True)
    refill_days = models.PositiveSmallIntegerField(_("days of warning"), default=7)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)
    warned_at_utc = models.DateTimeField(null=True, blank=True)
    check_at_utc = models.DateTimeField(null=True, blank=True)  # When a warning may next be due.

    class Meta:
        verbose_name = _("stock")
        verbose_name_plural = _("stocks")

    @property
    def title(self) -> str:
        return self.task.title


class Habit(UserData):
    """A task's target of so many times a day or a week. Each time is a done occurrence of that task."""

    class Per(models.TextChoices):
        DAY = "day", pgettext_lazy("habit", "a day")
        WEEK = "week", pgettext_lazy("habit", "a week")

    habit_id = ulid_primary_key()
    task = models.OneToOneField(Task, models.CASCADE, related_name="habit", verbose_name=_("task"))
    times = models.PositiveSmallIntegerField(pgettext_lazy("habit", "times"), default=1)
    per = models.CharField(pgettext_lazy("habit", "period"), max_length=4, choices=Per, default=Per.DAY)
    unit = models.CharField(_("usual unit"), max_length=MAX_UNIT_CHARS, blank=True)
    warned_at_utc = models.DateTimeField(null=True, blank=True)
    check_at_utc = models.DateTimeField(null=True, blank=True)  # When a nudge may next be due.

    class Meta:
        verbose_name = _("habit")
        verbose_name_plural = _("habits")

    @property
    def title(self) -> str:
        return self.task.title


def reminders_preload(tasks: Iterable[Task]) -> None:
    """Reads `asked_reminders` for all of them in one query."""
    waiting = [task for task in tasks if task.reminder_time_utc and "asked_reminders" not in vars(task)]
    by_task = defaultdict(list)
    for reminder in _reminders_of([task.pk for task in waiting]) if waiting else ():
        by_task[reminder.task_id].append(reminder)
    for task in waiting:
        vars(task)["asked_reminders"] = by_task[task.pk]


@prepared
def _reminders_of(task_ids: list[str]) -> models.QuerySet[TaskReminder]:
    return TaskReminder.objects.filter(task__in=task_ids)
