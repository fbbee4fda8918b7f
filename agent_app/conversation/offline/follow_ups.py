"""A reminder whose subject is in another message: "remind me about it at 9", "and at 6 too", or a title sent late."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from agent_app.actions import reminders, tasks
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import subjects
from agent_app.conversation.offline.adding import chore_in
from agent_app.conversation.offline.change_phrases import Verb, Wish, is_question, plain
from agent_app.conversation.offline.changing import Target, carry_out
from agent_app.conversation.offline.creating import SECOND_THOUGHT, read_request, remind, reminder_instant
from agent_app.conversation.offline.earlier_messages import has_just_written
from agent_app.conversation.offline.medicine_words import medicine_statement
from agent_app.conversation.offline.new_times import time_alone, time_instead
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line
from schedule_app.models import Channel, ScheduleItem
from tasks_app.models import Task, TaskKind
from tasks_app.services import TaskFields

_PURPOSE = re.compile(r"(?:to|about) (.+)", re.IGNORECASE)
_DO = re.compile(r"^(?:do |做|办)", re.IGNORECASE)

_AS_WELL = re.compile(
    r"\b(?:and|also|too|as well|again|plus|same(?: thing| time)?|another (?:one|reminder)|one more)\b|"
    r"也[是要]?|再(?![早晚迟])[加来设]?|还有(?!.{1,3}(?:分钟|小时))|另外|一样",
    re.IGNORECASE,
)
_ASKING = re.compile(r"\bremind me\b|(?:提醒|叫)我?|一[下次遍个](?![小半钟月星礼])", re.IGNORECASE)
# Not 好了 or "taken", which say something else about a task that was added a moment ago.
_DID_IT = re.compile(r"done|finished|completed|did it|[做办弄][完好]|完成|搞定|[✅✔☑]", re.IGNORECASE)


def is_follow_up(incoming: Incoming) -> bool:
    return bool(_time_as_well(incoming) or _corrected_time(incoming))


def as_well_or_instead(action: Action, incoming: Incoming) -> bool:
    """Whether the words gave what was just written a second time, or repeated the request with a new one."""
    if not (is_follow_up(incoming) and (subject := _just_written(incoming))):
        return False
    if instead := _corrected_time(incoming):
        carry_out(action, Wish(Verb.MOVE, value=instead), Target(subject, incoming.sent_at))
        return True
    reading = time_instead(_time_as_well(incoming), subjects.time_of(subject, action.now), incoming.sent_at)
    if not (reading and isinstance(subject, ScheduleItem)):
        whole = _("I changed nothing. To give “%(title)s” another time as well, send the whole request.")
        raise InvalidInput(whole % {"title": subject.title})
    remind(action, replace(reading, rest=subject.title), asked_at=incoming.sent_at)
    return True


def medicine_marked(action: Action, incoming: Incoming) -> bool:
    """Whether the words were "it's a medicine" or 华法林不是药, about something that is stored."""
    if not (statement := medicine_statement(incoming.text)):
        return False
    name, is_medicine = statement
    if len(found := subjects.find(name, incoming).subjects) != 1:
        return False
    if isinstance(found[0], Task):
        tasks.update(action, found[0], {"is_medicine": is_medicine})
    elif is_medicine:
        _remake_as_medicine(action, found[0])
    else:
        raise InvalidInput(_("I changed nothing: “%(title)s” is not marked as a medicine.") % {"title": found[0].title})
    return True


def marks_a_medicine(incoming: Incoming) -> bool:
    """Beside a model, "it" may be something in the talk, unless a write has just been made."""
    if not (statement := medicine_statement(incoming.text)):
        return False
    name = statement[0]
    return (
        bool(_just_written(incoming)) if subjects.is_pronoun(name) else len(subjects.find(name, incoming).subjects) == 1
    )


def _remake_as_medicine(action: Action, item: ScheduleItem) -> None:
    """Only a task has the mark. It cannot be set for the past, or be sent by email."""
    if item.due_at <= action.now or item.channel != Channel.TELEGRAM or not item.wants_answer:
        problem = _(
            "I changed nothing, as I cannot mark this reminder. Set a new one, such as "
            "“remind me at 8pm to %(title)s, it's a medicine”."
        )
        raise InvalidInput(problem % {"title": item.title})
    fields = TaskFields(
        title=item.title, reminder_prompt=item.reminder_prompt, reminders=[item.due_at], is_medicine=True
    )
    reminders.cancel(action, item)
    tasks.create(action, fields)


def task_just_done(incoming: Incoming) -> Task | None:
    """What a bare "done" means when nothing has rung. A reminder or an event is never ended so lightly."""
    subject = _just_written(incoming) if _DID_IT.search(incoming.text) else None
    if not isinstance(subject, Task) or subject.is_series or subject.is_reminder_only:
        return None
    return None if subject.kind == TaskKind.EVENT else subject


def _just_written(incoming: Incoming) -> subjects.Subject | None:
    is_meant = subjects.receipts_replied_to(incoming).exists() if incoming.reply_to_id else has_just_written(incoming)
    in_view = subjects.in_view(incoming) if is_meant else []
    return in_view[0] if len(in_view) == 1 else None


def _time_as_well(incoming: Incoming) -> str:
    """The time in "and at 6pm too", or in 六点再提醒一次."""
    if is_question(incoming.text):
        return ""
    words, marks = _AS_WELL.subn(" ", incoming.text[:200])
    words = one_line(_ASKING.sub(" ", words))
    return words if marks and time_alone(words, incoming.sent_at) and _just_written(incoming) else ""


def _corrected_time(incoming: Incoming) -> str:
    """The time in "no, remind me at 5", which may also repeat the title."""
    text = one_line(incoming.text[:200])
    is_correction = SECOND_THOUGHT.match(text) or text.endswith(" instead")
    if not (is_correction and _ASKING.search(text) and (subject := _just_written(incoming))):
        return ""
    words = re.sub(rf"(?:\b(?:to|about) )?{re.escape(subject.title)}", " ", SECOND_THOUGHT.sub("", text), flags=re.I)
    words = one_line(_ASKING.sub(" ", words))
    return words if time_alone(words, incoming.sent_at) else ""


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
