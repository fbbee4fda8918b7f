"""Tasks and reminders as iCalendar. Importing this module loads `icalendar`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.encoding import force_str
from icalendar import Alarm, Calendar, Component, Event, Timezone, Todo
from icalendar.prop import vInline, vText

from agent_app.transfer.changed_occurrences import doses_of_turn
from agent_app.transfer.exact_times import Timing
from agent_app.transfer.ical_extensions import COPY, TIME_PROPERTIES, encoded, times_checksum
from agent_app.transfer.models import SUBSCRIPTION_PREFIX
from agent_app.transfer.occurrence_records import records_of
from agent_app.transfer.routine_fields import routine_text
from agent_app.transfer.writers.repeats import Repeats, moved_on, repeats_of, spelled_out
from amaya_site.accounts.scope import current_user
from amaya_site.times import DAY, When, from_key, shifted, to_key, wall_clock
from schedule_app.models import Origin, ScheduleItem
from schedule_app.states import OPEN, Status
from tasks_app.models import Priority, Task, TaskKind, TaskStatus
from tasks_app.occurrences import occurrence_build, occurrence_get
from tasks_app.series import dose_leads, occurrence_keys, planned_keys

FEED_LOOKS_BACK = timedelta(days=90)

_PRIORITIES: dict[str, int] = {Priority.HIGH: 1, Priority.MEDIUM: 5, Priority.LOW: 9}
_TODO_STATUSES: dict[str, str] = {TaskStatus.TODO: "NEEDS-ACTION", TaskStatus.DONE: "COMPLETED"}


def write_calendar(now: datetime) -> bytes:
    """Events as VEVENT, other tasks as VTODO, and reminders that have no task as events with an alarm."""
    items = ScheduleItem.objects.filter(task=None).exclude(acknowledgment_status=Status.CANCELLED)
    return _calendar(Calendar(), Task.objects.all(), items, now=now, is_feed=False)


def write_feed(now: datetime) -> bytes:
    """Calendar apps do not show to-dos, so dated tasks are events here. They have the subscribed ones already."""
    since = now - FEED_LOOKS_BACK
    tasks = Task.objects.annotate(last=Coalesce("due_at_utc", "end_at_utc", "start_at_utc", "reminder_time_utc"))
    shown = tasks.filter(Q(last__gte=since) | Q(series_start__gt=""), status=TaskStatus.TODO)
    items = ScheduleItem.objects.filter(Q(task=None) | Q(origin=Origin.PLAN), reminder_time_utc__gte=since)
    calendar = Calendar()
    calendar.add("X-WR-CALNAME", "Amaya")
    calendar.add("X-PUBLISHED-TTL", "PT1H")
    calendar.add("REFRESH-INTERVAL", timedelta(hours=1), {"VALUE": "DURATION"})
    return _calendar(
        calendar,
        shown.exclude(external_source__startswith=SUBSCRIPTION_PREFIX),
        items.exclude(acknowledgment_status=Status.CANCELLED),
        now=now,
        is_feed=True,
    )


def write_one(subject: Task | ScheduleItem, now: datetime, *, turn: When | None = None) -> str:
    """What is synced of one task, or of one block of the plan, with one UID. A series may begin at a later `turn`.

    The lines are not folded, which is slow, and is done when they are sent.
    """
    components: Iterable[Component]
    if isinstance(subject, ScheduleItem):
        components = [_reminder(subject, now, has_alarm=False)]
    else:
        components = _TaskWriter(subject, now, is_feed=False, is_synced=True).resource(turn)
    return "".join("\r\n".join(one.content_lines()) for one in components)


def write_zone(name: str, now: datetime) -> str:
    return _zone_definition(name, now.year).to_ical().decode()


def _calendar(
    calendar: Calendar, tasks: QuerySet[Task], items: QuerySet[ScheduleItem], *, now: datetime, is_feed: bool
) -> bytes:
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Amaya//Amaya//EN")
    loaded = tasks.select_related("task_list", "task_group", "stock", "habit").order_by("pk")
    loaded = loaded.prefetch_related("reminders", "exceptions")
    zones = {task.timezone for task in loaded if task.is_series and isinstance(task.anchor, datetime)}
    calendar.subcomponents += [_zone_definition(name, now.year) for name in sorted(zones - {"UTC"})]
    for task in loaded:
        calendar.subcomponents += _TaskWriter(task, now, is_feed).components()
    calendar.subcomponents += [_reminder(item, now, has_alarm=not is_feed) for item in items.order_by("pk")]
    return calendar.to_ical()


@lru_cache(maxsize=64)
def _zone_definition(name: str, year: int) -> Timezone:
    return Timezone.from_tzid(name, first_date=date(year - 10, 1, 1), last_date=date(year + 20, 1, 1))


@dataclass(frozen=True)
class _TaskWriter:
    task: Task
    now: datetime
    is_feed: bool  # Amaya does the reminding, so the feed has no alarms.
    is_synced: bool = False  # Leaves out what only a file carries.

    @property
    def _is_event(self) -> bool:
        return self.is_feed or self.task.kind == TaskKind.EVENT

    def components(self) -> Iterator[Component]:
        task = self.task
        if not task.is_series:
            yield self._main(None)
        elif self.is_feed and len(dose_leads(task)) > 1:
            yield from self._separately(spelled_out(task, occurrence_keys, now=self.now, since=self._since))
        else:
            repeats = repeats_of(task, now=self.now, since=self._since)
            yield self._main(repeats)
            yield from self._edited_occurrences(repeats)
            yield from self._separately(repeats.dates)

    def resource(self, turn: When | None) -> Iterator[Component]:
        if not self.task.is_series:
            yield self._main(None)
            return
        repeats = repeats_of(self.task, now=self.now, since=self._since)
        if turn:
            repeats = moved_on(repeats, self.task, to=turn)
        repeats = replace(repeats, dates=(), listed=repeats.dates)
        yield self._main(repeats)
        for edited in self._edited_occurrences(repeats):
            # A to-do shows what is done by moving on, and some apps cannot edit one that has several components.
            if self._is_event or edited["STATUS"] != "COMPLETED":
                yield edited

    @property
    def _since(self) -> datetime | None:
        """An event keeps its past. A to-do's would show as overdue, and a reminder's would swell the file."""
        return None if self.task.kind == TaskKind.EVENT else self.now - FEED_LOOKS_BACK

    def _main(self, repeats: Repeats | None) -> Component:
        task = self.task
        main = self._component(task.title, task.status)
        _add(
            main,
            PRIORITY=_PRIORITIES.get(task.priority),
            COMPLETED=None if self._is_event else task.completed_at_utc,
            RELATED_TO=task.parent_task_id and f"{task.parent_task_id}@amaya",
        )
        if repeats:
            self._add_repeats(main, repeats)
        else:
            self._add_times(main, task.anchor, start=task.start, end=task.end)
        if task.anchor and not self.is_feed:
            _add_text(main, "X-AMAYA-TIMING", Timing.of(task, checksum=_checksum(main)).text())
        if not self.is_synced:
            self._add_details(main)
        if not (self.is_synced or self.is_feed):
            self._add_extensions(main)
        return main

    def _separately(self, dates: Iterable[When]) -> Iterator[Component]:
        """An entry for each date, since Outlook and Apple Calendar drop an RDATE or show it only once."""
        task, skipped = self.task, self._skipped()
        # Outside the feed an entry stands for all of a turn's doses, and a row for only one.
        is_by_turn = not self.is_feed and len(dose_leads(task)) > 1
        rows = {} if is_by_turn else {row.key: row for row in task.exceptions.all()}
        for key in (to_key(when, task.zone) for when in dates):
            if skipped >= set(doses_of_turn(task, key) if is_by_turn else [key]):
                continue
            one = occurrence_build(task, key, rows.get(key))
            status = TaskStatus.DONE if one.status == TaskStatus.DONE else task.status
            component = self._component(one.title, status)
            component["UID"] = vText(f"{task.pk}-{_compact(key)}@amaya")
            self._add_times(component, one.at, start=one.start, end=one.end)
            if not self.is_feed:
                component.add(COPY, _checksum(component))
            yield component

    def _skipped(self) -> set[str]:
        return {row.key for row in self.task.exceptions.all() if row.status == TaskStatus.CANCELLED}

    def _component(self, title: str, status: str) -> Component:
        component = Event() if self._is_event else Todo()
        _add(component, UID=f"{self.task.pk}@amaya", DTSTAMP=self.now, SUMMARY=title, DESCRIPTION=self.task.content)
        if status == TaskStatus.CANCELLED:
            component.add("STATUS", "CANCELLED")
        elif not self._is_event:
            component.add("STATUS", _TODO_STATUSES[status])
        elif status == TaskStatus.DONE:
            component.add("X-AMAYA-DONE", "TRUE")
        if self._is_event and self.task.kind != TaskKind.EVENT:
            component.add("TRANSP", "TRANSPARENT")
        if not self.is_feed:
            component.subcomponents += self._alarms(title)
        return component

    def _add_details(self, component: Component) -> None:
        task = self.task
        _add(
            component,
            CREATED=task.created_at_utc,
            LAST_MODIFIED=task.updated_at_utc,
            X_AMAYA_LIST=task.task_list.name,
            X_AMAYA_GROUP=task.task_group and task.task_group.name,
        )

    def _add_extensions(self, component: Component) -> None:
        """What iCalendar cannot say, for another Amaya."""
        task = self.task
        component.add("X-AMAYA-DEFAULT-REMINDER", "TRUE" if task.has_default_reminder else "FALSE")
        _add(component, X_AMAYA_BUSY="TRUE" if task.busy else None)
        _add(component, X_AMAYA_ESTIMATE=task.estimated_duration_minutes)
        _add_text(component, "X-AMAYA-CONTEXT", task.reminder_prompt)
        _add_text(component, "X-AMAYA-ROUTINE", routine_text(task))
        for record in records_of(task):
            _add_text(component, "X-AMAYA-OCCURRENCE", record.text())

    def _add_times(self, component: Component, anchor: When | None, *, start: When | None, end: When | None) -> None:
        if not anchor:
            return
        if self._is_event:
            last = (self.task.kind == TaskKind.EVENT and end) or anchor
            after = last if isinstance(last, datetime) else last + DAY
            has_length = not isinstance(last, datetime) or last != anchor
            _add(component, DTSTART=self._time(anchor), DTEND=self._time(after) if has_length else None)
        elif not self.task.due:
            component.add("DTSTART", self._time(anchor))
        else:
            # A rule needs a DTSTART, and speaks of it. One of another type than DUE, or after it, is not allowed.
            if self.task.is_series:
                start = anchor
            elif start and (type(start) is not type(anchor) or start > anchor):
                start = None
            _add(component, DTSTART=start and self._time(start), DUE=self._time(anchor))

    def _add_repeats(self, component: Component, repeats: Repeats) -> None:
        task, skipped = self.task, self._skipped()
        assert task.anchor
        end = task.end and shifted(task.end, old=task.anchor, new=repeats.first, zone=task.zone)
        self._add_times(component, self._time(repeats.first), start=None, end=end)
        if repeats.rule:
            component["RRULE"] = vInline(repeats.rule)
        elif not repeats.listed and any(self._stands_for(repeats, row.key) for row in task.exceptions.all()):
            component["RRULE"] = vInline("FREQ=DAILY;COUNT=1")  # Only a series can have an exception.
        if repeats.listed:
            component.add("RDATE", [self._time(when) for when in repeats.listed])
        if not self.is_feed:
            _add(component, X_AMAYA_RRULE=repeats.own_rule, X_AMAYA_RDATE=",".join(map(_compact, task.extra_dates)))
        for key in sorted(skipped):
            if self._stands_for(repeats, key) and _is_turn(task, key) and skipped >= set(doses_of_turn(task, key)):
                component.add("EXDATE", [self._time(from_key(key))])

    def _stands_for(self, repeats: Repeats, key: str) -> bool:
        """Whether the series' main entry covers this occurrence."""
        if not (repeats.rule or repeats.listed):
            return key == to_key(repeats.first, self.task.zone)
        return bool(key) and from_key(key) not in repeats.dates

    def _edited_occurrences(self, repeats: Repeats) -> Iterator[Component]:
        for row in self.task.exceptions.all():
            is_done = row.status == TaskStatus.DONE
            is_shown = row.status != TaskStatus.CANCELLED and (row.moved_to or (is_done and not self.is_feed))
            if len(dose_leads(self.task)) > 1:  # The component stands for all of a turn's doses, and the row for one.
                is_shown = False
            if is_shown and self._stands_for(repeats, row.key) and (occurrence := occurrence_get(self.task, row.key)):
                component = self._component(occurrence.title, TaskStatus.DONE if is_done else TaskStatus.TODO)
                component.add("RECURRENCE-ID", self._time(from_key(row.key)))
                self._add_times(component, occurrence.at, start=occurrence.start, end=occurrence.end)
                yield component

    def _alarms(self, title: str) -> Iterator[Alarm]:
        task = self.task
        for reminder in task.reminders.all():
            yield _alarm(title, -reminder.lead if task.is_series or self._is_event else reminder.at_utc)

    def _time(self, when: When) -> When:
        """A series is on its own wall clock, and anything else in UTC."""
        if not isinstance(when, datetime):
            return when
        if self.task.is_series:
            return wall_clock(when, self.task.zone).replace(tzinfo=self.task.zone, microsecond=0)
        return when.astimezone(UTC).replace(microsecond=0)


def _compact(key: str) -> str:
    return key.replace("-", "").replace(":", "")


def _is_turn(task: Task, key: str) -> bool:
    if not key:
        return False  # The row is from before the task began to repeat.
    planned = wall_clock(from_key(key), task.zone)
    return key in planned_keys(task, since=planned, until=planned + timedelta(seconds=1))


def _reminder(item: ScheduleItem, now: datetime, *, has_alarm: bool) -> Event:
    event = Event()
    is_open = item.acknowledgment_status in OPEN
    # One that was snoozed after Amaya gave up on it is over, and another item rings in its place.
    at = item.due_at if is_open and not item.end_at_utc else item.reminder_time_utc
    _add(
        event,
        UID=f"{item.pk}@amaya",
        DTSTAMP=now,
        SUMMARY=item.title,
        DESCRIPTION=item.reminder_prompt,
        DTSTART=at,
        DTEND=item.end_at_utc,
        PRIORITY=_PRIORITIES.get(item.priority),
        TRANSP=None if item.end_at_utc else "TRANSPARENT",
    )
    if has_alarm:
        event.add_component(_alarm(item.title, timedelta(0)))
        _add(event, X_AMAYA_DONE="TRUE" if item.acknowledgment_status == Status.ACKED else None)
        if not item.end_at_utc:
            timing = Timing(checksum=_checksum(event), zone=current_user().timezone, reminders=[at])
            _add_text(event, "X-AMAYA-TIMING", timing.text())
    return event


def _checksum(component: Component) -> str:
    values = [alarm["TRIGGER"] for alarm in component.subcomponents]
    for name in TIME_PROPERTIES:
        found = component.get(name, [])
        values += found if isinstance(found, list) else [found]
    return times_checksum(force_str(value.to_ical()) for value in values)


def _add_text(component: Component, name: str, text: str) -> None:
    if text:
        component.add(name, vText(encoded(text)))


def _alarm(title: str, trigger: datetime | timedelta) -> Alarm:
    alarm = Alarm()
    _add(alarm, ACTION="DISPLAY", DESCRIPTION=title)
    alarm.add("TRIGGER", trigger, {"VALUE": "DATE-TIME"} if isinstance(trigger, datetime) else {})
    return alarm


def _add(component: Component, **properties: object) -> None:
    """Leaves out the empty ones."""
    for name, value in properties.items():
        if value:
            component.add(name.replace("_", "-"), value)
