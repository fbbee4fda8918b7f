"""The X-AMAYA- properties, in which an export says what iCalendar cannot."""

from urllib.parse import unquote

from agent_app.transfer.entries import Entry
from agent_app.transfer.exact_times import take_timing
from agent_app.transfer.ical_extensions import TIME_PROPERTIES, times_checksum
from agent_app.transfer.occurrence_records import read_records
from agent_app.transfer.readers.ical.items import Item
from agent_app.transfer.routine_fields import take_routine


def checksum_of(item: Item) -> str:
    times = [one.value for name in TIME_PROPERTIES for one in item.component.all(name)]
    return times_checksum(times + [alarm.text("TRIGGER") for alarm in item.component.named("VALARM")])


def take_extensions(entry: Entry, item: Item) -> None:
    component, report = item.component, item.report
    if flag := component.text("X-AMAYA-DEFAULT-REMINDER"):
        entry.fields["has_default_reminder"] = flag.upper() != "FALSE"
        entry.fields["reminder_prompt"] = unquote(component.text("X-AMAYA-CONTEXT"))
        minutes = component.text("X-AMAYA-ESTIMATE")[:9]
        entry.fields["estimated_duration_minutes"] = int(minutes) if minutes.isdecimal() else None
    take_routine(entry, unquote(component.text("X-AMAYA-ROUTINE")), report)
    take_timing(entry, unquote(component.text("X-AMAYA-TIMING")), checksum=checksum_of(item), report=report)
    lines = (unquote(one.value) for one in component.all("X-AMAYA-OCCURRENCE"))
    entry.records = read_records(lines, where=entry.where, report=report)
