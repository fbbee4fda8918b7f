"""Makes reminders, events and deadlines from sentences that hold a time."""

import re
from dataclasses import replace
from datetime import date, datetime
from typing import Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import reminders, tasks
from agent_app.conversation.offline.change_phrases import Verb, wishes
from agent_app.conversation.offline.courses import mentions_medicine
from agent_app.conversation.offline.medicine_words import split_medicine_clause
from agent_app.conversation.offline.new_times import span_of
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
from amaya_site.text import clock_text, has_chinese, sentences
from amaya_site.times import as_instant
from tasks_app.models import TaskKind
from tasks_app.phrases import Reading, read_time
from tasks_app.phrases.ambiguity import SeveralTimes
from tasks_app.services import TaskFields

_JOINT = re.compile(r"[,;]? (?:and then|and also|and|then) |[,;] |[，；,;。](?:然后|还有|另外|再)?|然后", re.IGNORECASE)
_SURE_HOUR = (
    r"(\d{1,2}(?::\d\d)? ?[ap]m|noon|"
    r"(?:[早晚]上|[上中下]午|傍晚)[\d一二两三四五六七八九十]+点(?:半|[\d一二三四五十]+分?)?)"
)
_TWO_HOURS = re.compile(rf"{_SURE_HOUR}(?: and (?:again )?(?:at )?|[和跟、]){_SURE_HOUR}", re.IGNORECASE)
_WANTS_ONE = re.compile(r"^(?:i (?:need|want|would like)|i'd like|can i (?:have|get)) a reminder\b", re.IGNORECASE)
_DAY_NAMED = re.compile(
    r"day\b|tomorrow|tonight|week|month|\b(?:in|mon|tue|wed|thu|fri|sat|sun)\b|\d(?:st|nd|rd|th)\b|\d/\d|"
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d|[今明后天周号日月]|星期|礼拜",
    re.IGNORECASE,
)

SECOND_THOUGHT = re.compile(
    r"^(?:(?:no|nope|actually|sorry|oops|wait|i meant?)\b(?! (?:need|more|one|later))[ ,.!]*|"
    r"(?:不对|不是(?=[,， ])|我?说错了|错了|我是说|还是|算了|改[成为到])[,， ]*)+",
    re.IGNORECASE,
)
# These hold the words "remind me", but tell of someone else, complain, or want an answer now.
_NO_REQUEST = re.compile(
    r"(?:\b(?!you|u\b)\w+(?: will| would|'ll| is going to| promised to)|\bdidn't|\bnever) remind me|"
    r"^remind me (?:of|about) (?:my )?\w+'s (?:schedule|agenda|plans)\W*$|"
    r"(?:(?:[点分天]|老婆|老公|[他她妈爸])会|(?:怎么|为什么|为啥|咋)[没不][^，,]{0,8})提醒我|"
    r"^提醒我(?:一下)?(?:[今明后]天|周.)(?:几点|什么时候|有什么|的(?:安排|日程|计划)\W*$)",
    re.IGNORECASE,
)
_WHAT_FOR = re.compile(r"(?:please )?remind me to (.+)|(?:请|记得)?提醒我(?:一下)?(.+)", re.IGNORECASE)
_OTHER_HOUR = re.compile(
    r"(?:no|sorry|i mean|or|不对|不是|哦不|或者?)[ ,，]*(?:at )?(?:\d|[一二两三四五六七八九十]+点)", re.I
)


def read_request(text: str, asked_at: datetime) -> Reading:
    """As `read_time`, but it leaves out a time that is not when the user wants to be reminded."""
    request, is_medicine = split_medicine_clause(text)
    reading = _read_request(request, asked_at)
    if is_medicine is None:
        return reading
    # The clause stays in `rest`, so that it outlasts a question about the time.
    intent = reading.intent or ("reminder" if is_medicine else None)
    return replace(reading, rest=reading.rest + text.removeprefix(request), intent=intent)


def _read_request(text: str, asked_at: datetime) -> Reading:
    now, text = timezone.localtime(asked_at), _WANTS_ONE.sub("remind me", text)
    if _NO_REQUEST.search(text):
        return Reading(at=None, rest=text)
    reading = read_time(text, now=now)
    if reading.intent != "reminder":
        return reading
    if (words := SECOND_THOUGHT.sub("", text)) != text:
        reading = read_time(words.removesuffix(" instead"), now=now)
    if reading.at and _OTHER_HOUR.match(reading.rest):
        return Reading(at=None, rest=reading.rest, intent="reminder", declined=str(SeveralTimes()))
    if title := _title_holding_the_time(words, reading):
        doubt = _("That sounds like the time of the thing itself, not of the reminder.")
        return Reading(at=None, rest=title, intent="reminder", declined=doubt)
    return reading


def _title_holding_the_time(text: str, reading: Reading) -> str:
    """To "book a table for 7pm", or 买周五的票, a reminder at that time would come too late."""
    asked = _WHAT_FOR.fullmatch(text.strip(" .。!！"))
    if not (asked and reading.at and reading.rest) or reading.recurrence_rule:
        return ""
    title, rest = asked[1] or asked[2], reading.rest
    if asked[1]:
        time_words = title.removeprefix(f"{rest} for ")
        is_held = time_words != title and not re.search(r"\b(?:at|in|on)\b", time_words)
    else:
        is_held = title[0] == rest[0] and bool(re.search(r"[买订定约抢].*[天午晚点号日半一二三四五六]的", title))
        is_held = is_held and rest not in title
    return title if is_held else ""


@user_transaction
def remind(action: Action, reading: Reading, *, asked_at: datetime) -> None:
    """Times count from `asked_at`, so a request that waited out downtime is not put off by it."""
    at = require_time(reading)
    title, is_medicine = split_medicine_clause(reading.rest)
    if reading.recurrence_rule or is_medicine:  # Only a task has the mark.
        task_from_reading(action, replace(reading, intent="reminder"), asked_at=asked_at)
    else:
        title, due = title or _("Reminder"), reminder_instant(at, asked_at)
        reminders.create(action, title=title, at=due, asked_at=asked_at, alternative=reading.alternative)


@user_transaction
def task_from_reading(action: Action, reading: Reading, *, asked_at: datetime, **fields: Unpack[TaskFields]) -> None:
    tasks.create(action, fields_from_reading(reading) | fields, asked_at=asked_at, alternative=reading.alternative)


def fields_from_reading(reading: Reading) -> TaskFields:
    """An event, a repeating reminder or, when the words do not say which, a deadline."""
    at, fields = require_time(reading), TaskFields()
    rule = reading.recurrence_rule or ""
    # As a deadline, a dose would ring ahead of its time.
    is_routine = "HOURLY" in rule or "MINUTELY" in rule or (rule and mentions_medicine(reading.rest))
    if reading.intent == "reminder" or (is_routine and not (reading.intent or reading.end_at)):
        kind, fields["reminders"] = TaskKind.REMINDER, [at]
    elif reading.intent == "event" or reading.end_at:
        kind, fields["start"], fields["end"] = TaskKind.EVENT, at, reading.end_at
    else:
        kind, fields["due"] = TaskKind.DUE, at
    title, said_to_be_medicine = split_medicine_clause(reading.rest)
    fields["title"] = title or str(kind.label)
    fields["recurrence_rule"] = rule
    fields["is_medicine"] = said_to_be_medicine or (kind == TaskKind.REMINDER and mentions_medicine(reading.rest))
    return fields


def several_reminders(text: str, asked_at: datetime) -> list[Reading]:
    """Empty unless each clause has its own time and its own thing to do. A clause with no day takes the last one's."""
    now = timezone.localtime(asked_at)
    if twice := _at_two_hours(text, now):
        return twice
    for joint in list(_JOINT.finditer(text[:300]))[:8]:
        first, rest = read_time(text[: joint.start()], now=now), text[joint.end() :]
        if not (first.at and first.rest and first.intent == "reminder"):
            continue
        if first.recurrence_rule and read_time(text, now=now).rest == first.rest:
            return []  # What follows only ends the repeat: "…，到3月5日为止".
        asked = rest if read_time(rest, now=now).intent == "reminder" else f"{_asking(rest)}{rest}"
        others = several_reminders(asked, asked_at) or [read_time(asked, now=now)]
        if all(one.at and one.rest for one in others):
            if not _DAY_NAMED.search(rest) and _DAY_NAMED.search(text[: joint.start()]):
                others = [_on_day_of(first, one) for one in others]
            return [first, *others]
    return []


def event_with_notice(action: Action, text: str, asked_at: datetime) -> bool:
    """Whether it was such as "meeting on Friday at 2, remind me 15 minutes before"."""
    for wish in wishes(text):
        if wish.verb == Verb.LEAD and not wish.extra and (span := span_of(wish.value, asked_at)):
            reading = read_time(wish.name, now=timezone.localtime(asked_at))
            if reading.at and reading.rest:
                is_due = reading.intent == "deadline"
                task_from_reading(
                    action, reading if is_due else replace(reading, intent="event"), asked_at=asked_at, notice=[span]
                )
                return True
    return False


def _at_two_hours(text: str, now: datetime) -> list[Reading]:
    """One thing at two hours of one day, such as "at 9am and 5pm tomorrow"."""
    if not (hours := _TWO_HOURS.search(text[:300])) or read_time(text, now=now).at:
        return []
    both = [read_time(text[: hours.start()] + hour + text[hours.end() :], now=now) for hour in hours.groups()]
    return both if all(one.at and one.rest and one.intent == "reminder" for one in both) else []


def _asking(clause: str) -> str:
    return "提醒我" if has_chinese(clause) else "remind me "


def _on_day_of(first: Reading, other: Reading) -> Reading:
    if not (first.at and isinstance(other.at, datetime)):
        return other
    start = timezone.localtime(as_instant(first.at))
    at = datetime.combine(start.date(), other.at.timetz())
    if at < start and other.alternative and at.hour < 12:  # "At 2pm … and at 5".
        at = at.replace(hour=at.hour + 12)
    return replace(other, at=at, alternative=None, recurrence_rule=first.recurrence_rule)


def reminder_instant(at: date | datetime, now: datetime) -> datetime:
    """A bare day means the default hour. Once today's has gone, any other would be a guess."""
    instant = as_instant(at)
    if not isinstance(at, datetime) and instant < now:
        question = _("I have not set anything, because %(hour)s today has gone. Say it again with a time of day.")
        raise InvalidInput(question % {"hour": clock_text(instant)})
    return instant


def require_time(reading: Reading) -> date | datetime:
    if reading.at is None:
        example = _("I have not set anything. Tell me when, for example “remind me tomorrow at 9 to call the bank”.")
        raise InvalidInput(sentences(reading.declined, example))
    return reading.at
