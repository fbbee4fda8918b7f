"""A reminder whose subject is in another message: "remind me about it at 9", or the title sent after the time."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from agent_app.actions import reminders, tasks
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import subjects
from agent_app.conversation.offline.adding import chore_in
from agent_app.conversation.offline.change_phrases import plain
from agent_app.conversation.offline.creating import read_request, remind, reminder_instant
from agent_app.conversation.offline.undoing import has_just_written
from agent_app.toolkit.action import Action
from schedule_app.models import ScheduleItem
from tasks_app.models import Task

_PURPOSE = re.compile(r"(?:to|about) (.+)", re.IGNORECASE)
_DO = re.compile(r"^(?:do |做|办)", re.IGNORECASE)


def about_the_last(action: Action, incoming: Incoming) -> bool:
    reading = read_request(incoming.text, incoming.sent_at)
    if not reading.at:
        return not reading.declined and _give_title(action, incoming)
    if not (reading.intent == "reminder" and reading.rest and subjects.is_pronoun(_DO.sub("", reading.rest))):
        return False
    if len(in_view := subjects.in_view(incoming)) != 1:
        return False
    [subject] = in_view
    if isinstance(subject, Task) and not (subject.anchor or reading.recurrence_rule):
        tasks.update(action, subject, {"reminders": [reminder_instant(reading.at, incoming.sent_at)]})
    else:
        remind(action, replace(reading, rest=subject.title), asked_at=incoming.sent_at)
    return True


def _give_title(action: Action, incoming: Incoming) -> bool:
    purpose = _PURPOSE.fullmatch(plain(incoming.text))
    title = purpose[1] if purpose else chore_in(incoming.text)
    in_view = subjects.in_view(incoming) if title and has_just_written(incoming) else []
    if len(in_view) != 1 or not isinstance(in_view[0], ScheduleItem) or in_view[0].title != _("Reminder"):
        return False
    reminders.change(action, in_view[0], title=title)
    return True
