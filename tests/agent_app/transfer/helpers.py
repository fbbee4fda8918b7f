from datetime import date, datetime

from django.utils import timezone

from agent_app.transfer.importing import import_file
from schedule_app.agenda import agenda
from tasks_app.models import Task
from tests.support.http import LoopbackServer, Reply

TODOIST_HEADER = "TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,DATE,DATE_LANG,TIMEZONE,DURATION,DURATION_UNIT,DEADLINE"


def take(content, name="file", **options):
    content = content.encode() if isinstance(content, str) else content
    return import_file(content=content, name=name, now=timezone.now(), **options)


def component(kind, *lines):
    return "\r\n".join([f"BEGIN:{kind}", *lines, f"END:{kind}"])


def event(title, *lines, uid=None):
    return component("VEVENT", f"UID:{uid or title}@example.com", f"SUMMARY:{title}", *lines)


def todo(title, *lines):
    return component("VTODO", f"UID:{title}@example.com", f"SUMMARY:{title}", *lines)


def alarm(trigger):
    return component("VALARM", "ACTION:DISPLAY", trigger)


def calendar(*parts):
    return component("VCALENDAR", "VERSION:2.0", *parts) + "\r\n"


def todoist(*rows):
    return "\n".join([TODOIST_HEADER, *rows]) + "\n"


def local(when):
    return f"{timezone.localtime(when):%m-%d %H:%M}" if isinstance(when, datetime) else when and f"{when:%m-%d}"


def shown(start="2031-03-01", days=61):
    """The events and deadlines in the agenda, as "03-04 09:00 Title" in the user's zone."""
    entries = agenda(start=date.fromisoformat(start), days=days)
    return [f"{local(entry.at)} {entry.title}" for entry in entries if entry.kind != "reminder"]


def task(title):
    return Task.objects.get(title=title)


def titles():
    return sorted(Task.objects.values_list("title", flat=True))


def counts(report):
    return report.added, report.updated, report.unchanged, len(report.skipped)


class CalendarHost(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.reply, self.fetches = Reply(404, b""), 0
        self.address = f"{self.url}/private-s3cret/basic.ics"

    def publish(self, *parts):
        self.reply = Reply(200, calendar("X-WR-CALNAME:Office", *parts).encode())

    def respond(self, request):
        self.fetches += 1
        # As Microsoft 365 does.
        return self.reply if request.headers["User-Agent"].startswith("Mozilla/5.0") else Reply(500, b"")
