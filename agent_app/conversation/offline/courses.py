"""With no model: courses, cycles, tapers, doses as needed, repeats after completion, and nagging.

Each is cut out of the sentence, and the time parser reads what is left.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import tasks
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.finishing import last_unanswered
from agent_app.conversation.offline.medicine_words import DRUG_NAME, split_medicine_clause
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import when_text
from amaya_site.times import DAY, When, as_instant, instant, wall_clock
from tasks_app.models import AS_NEEDED_RULE, COMPLETION_RULE, Task, TaskStatus
from tasks_app.outcomes import current_occurrence
from tasks_app.phrases import read_time
from tasks_app.services import TaskFields

_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {word: n for n, word in enumerate(_WORDS, 1)} | {digit: n for n, digit in enumerate("一二三四五六七八九", 1)}
_NUMBERS |= {"a": 1, "an": 1, "once": 1, "twice": 2, "两": 2}
_N = rf"(?:\d{{1,4}}|\b(?:{'|'.join(_WORDS)}|an?)\b|[一二两三四五六七八九十]{{1,3}})"
_UNIT = r"(?P<unit>(?:second|minute|min|hour|day|week|month)s?\b|秒钟?|分钟|小时|天|周|星期|月)"
_SPAN = rf"(?P<n>{_N})? ?个?{_UNIT}"
_UNITS = {"sec": "SECONDLY", "min": "MINUTELY", "hou": "HOURLY", "day": "DAILY", "wee": "WEEKLY", "mon": "MONTHLY"}
_UNITS |= {"秒": "SECONDLY", "秒钟": "SECONDLY", "分钟": "MINUTELY", "小时": "HOURLY", "天": "DAILY", "月": "MONTHLY"}
_UNITS |= {"周": "WEEKLY", "星期": "WEEKLY"}
_MINUTES = {"SECONDLY": 0, "MINUTELY": 1, "HOURLY": 60, "DAILY": 1440, "WEEKLY": 10080, "MONTHLY": 43200}
_DOSE = r"\d+(?:\.\d+)? ?(?:mg|ml|mcg|tablets?|pills?|毫克|毫升|片|粒)"
_STEP = re.compile(rf"(?:then |然后|再)?(?P<dose>{_DOSE}) ?(?:for |吃|服用?)(?P<n>{_N}) ?(?:days?|天)", re.IGNORECASE)
_TAKES = re.compile(
    rf"\b(?:take|pills?|tablets?|medicine|doses?|\d+ ?mg)\b|[吃服药片粒]|毫克|{DRUG_NAME}", re.IGNORECASE
)
_BEFORE_STEM = r"(?:(?![买购取拿带开配问查找扔])[\u4e00-\u9fff]){0,4}"  # 阿奇 in 阿奇霉素, but no errand.
_MEDICINE = re.compile(
    rf"\b(?:take|taking)\b.*(?:pills?|tablets?|medic(?:ine|ation)s?|meds|\d ?mg)\b|[吃服].{{0,6}}药|"
    rf"(?:^{_BEFORE_STEM}|\btak(?:e|ing) (?:my |the )?|[吃服].{{0,4}})(?:{DRUG_NAME})",
    re.IGNORECASE,
)
_NO_DOSE = re.compile(
    r"take (?:out|(?:\w+ ){1,2}(?:out|for a)|an? (?:walk|break|nap|shower|bath|photo)|the (?:dog|kids|bus|train))\b"
    r"|吃(?:.次)?(?:[早午中晚]?[饭餐]|水果|蔬菜)|[照图卡]片|[衣校]服",
    re.IGNORECASE,
)
# An order to take something round the clock, which is a course even with no end.
_EVERY_FEW_HOURS = re.compile(
    rf"take .+ every {_N} hours$|每隔?{_N}个?小时[吃服].|.{{1,10}}每隔?{_N}个?小时[吃服]?用?一[次片粒]$", re.IGNORECASE
)
_EARLY = timedelta(hours=2)  # How long before its time a dose may be ticked off by name.
_TOOK = re.compile(
    r"(?:i )?(?:just )?took (?:(?:an?|my|the|some|another|one|two|\d) )?(?P<en>.+)|"
    r"我?刚?又?[吃服]了(?:[一两\d][片粒])?(?P<zh>.+)"
)
_TOOK_AT = re.compile(
    r"(?<=\w) at \d{1,2}(?::\d\d ?(?:[ap]m)?| ?[ap]m)$|"
    r"(?:[早晚]上|[上中下]午|凌晨)[\d一二两三四五六七八九十]+点(?:半|\d+分?)?(?=[吃服]了)",
    re.IGNORECASE,
)
_ASKS = re.compile(r"remind me|提醒我|记得", re.IGNORECASE)
_IS_CHAT = re.compile(
    r"[?？吗]\s*$|^(?:i|he|she|they|we|how|what|why|should|can i|is|don'?t|do not)\b|^[别不他她]", re.IGNORECASE
)
_HOUR = (
    r"(?:\b\d{1,2}(?::\d\d)?(?: ?[ap]m)?\b|noon|"
    r"(?:[早晚]上?|[上中下]午)?[\d一二两三四五六七八九十]{1,3}点(?:半|\d{1,2}分?)?)"
)
_HOURS = re.compile(rf"(?:\bat |(?=\w{{1,5}}点)){_HOUR}(?:(?:(?:,? and|,)(?: at)? |[和、]){_HOUR})*", re.IGNORECASE)
_LAST_TIME = r"(?P<since>距离?|离)?[在从]?(?:上一?次|每次)"
_USUAL_HOURS = {1: (8,), 2: (8, 20), 3: (8, 14, 20), 4: (8, 12, 16, 20)}


@dataclass
class _Sentence:
    text: str
    fields: TaskFields = field(default_factory=TaskFields)

    def cut(self, *patterns: str) -> re.Match[str] | None:
        found = next(filter(None, (re.search(pattern, self.text, re.IGNORECASE) for pattern in patterns)), None)
        if found:
            gap = " " if self.text.isascii() else ""
            self.text = (
                f"{self.text[: found.start()].rstrip(' ,，')}{gap}{self.text[found.end() :].lstrip(' ,，')}".strip()
            )
        return found


def routine_as_asked(action: Action, incoming: Incoming) -> bool:
    """Whether the words set up such a routine, or logged a dose of one."""
    text = incoming.text.strip().rstrip(".!。！")
    if task := _medicine_taken(_TOOK_AT.sub("", text)):
        _tick_dose(action, task, at=_taken_at(text, min(incoming.sent_at, action.now)))
        return True
    if len(text) > 300 or (_IS_CHAT.search(text) and not _ASKS.search(text)):
        return False
    text, said_to_be = split_medicine_clause(text)
    sentence, now = _Sentence(text), timezone.localtime(incoming.sent_at)
    is_medicine = bool(said_to_be or _TAKES.search(_NO_DOSE.sub("", text)))
    _cut_nag(sentence)
    rule = _cut_as_needed(sentence) or _cut_after_completion(sentence)
    hours = _hours_named(sentence.text)
    cycle, doses = _cut_cycle(sentence), _cut_course(sentence, is_medicine=is_medicine, hours=hours)
    fields = sentence.fields
    is_course = bool(cycle or doses or (is_medicine and _EVERY_FEW_HOURS.match(text)))
    if not (fields or rule or is_course):
        return False
    reading = read_time(sentence.text, now=now)
    has_all_hours = doses == hours if doses else "course_days" in fields
    if hours > 1 and has_all_hours and not reading.recurrence_rule:  # Only a repeat can have several hours.
        reading = read_time(f"{sentence.text}, every day", now=now)
    if reading.declined:
        raise InvalidInput(reading.declined)
    if fields.keys() == {"nag_every_minutes"} and not reading.at and (known := _task_meant(reading.rest, action.now)):
        tasks.update(action, known, fields)
        return True
    if COMPLETION_RULE in rule and not reading.at and (known := _series_called(reading.rest)):
        tasks.update(action, known, {**fields, "recurrence_rule": rule})
        return True
    fields["title"] = _title(reading.rest)
    if is_course := bool(is_course or fields.keys() & {"course_days", "taper"} or "dose" in text.lower()):
        rule = rule or f"{reading.recurrence_rule or 'FREQ=DAILY'}{cycle}"
    fields["recurrence_rule"] = rule or reading.recurrence_rule or ""
    if doses and "BYHOUR" not in fields["recurrence_rule"]:
        times = _dose_times(doses, reading.at, now)
        # The course starts with the first dose that is still to come.
        fields["reminders"] = [at if instant(at) > now else wall_clock(at, current_user().zone) + DAY for at in times]
    elif reading.at or (rule and AS_NEEDED_RULE not in rule and "HOURLY" not in rule):
        fields["reminders"] = [reading.at or now.date() + DAY * (as_instant(now.date()) <= now)]
    seems_to_be = mentions_medicine(text) or AS_NEEDED_RULE in rule or (is_medicine and is_course)
    fields["is_medicine"] = seems_to_be if said_to_be is None else said_to_be
    tasks.create(action, fields, asked_at=incoming.sent_at)
    return True


def mentions_medicine(title: str) -> bool:
    """Asked only when a task is made from words, whose receipt shows the mark and can change it."""
    said_to_be = split_medicine_clause(title)[1]
    return bool(_MEDICINE.search(title)) if said_to_be is None else said_to_be


def _title(rest: str) -> str:
    """With its interval cut out, 每8小时吃一次头孢 leaves 吃一次头孢."""
    return re.sub(r"^(?:to|about) |(?<=[吃服])一次", "", rest)


def _cut_nag(sentence: _Sentence) -> None:
    found = sentence.cut(
        rf"(?:and )?(?:nag|keep (?:asking|nagging|reminding)|pester)(?: me)? every {_SPAN}",
        rf"每隔?{_SPAN}就?催我?(?:一[次下遍])?",
    )
    if not found and re.match(r"(?:please )?nag me\b", sentence.text, re.IGNORECASE):
        found = sentence.cut(rf"every {_SPAN}")
        sentence.cut(r"(?:please )?nag me")
    if found:
        sentence.cut(r"until (?:it'?s |it is |i'?m )?done|until i do(?: it)?", "直到我?(?:完成|做完)(?:为止)?")
        sentence.fields["nag_every_minutes"] = _number(found["n"]) * _MINUTES[_frequency(found)] or 1


def _cut_as_needed(sentence: _Sentence) -> str:
    if not re.search("(?:as|when|if) needed|按需|需要时|必要时", sentence.text, re.IGNORECASE):
        return ""
    found = sentence.cut(
        rf"(?:at most|no more than|not more than)(?: once)? every {_SPAN}",
        rf"at least {_SPAN} apart",
        rf"(?:最多每|至少间?隔|间隔至少){_SPAN}(?:一次)?",
    )
    sentence.cut("(?:as|when|if) needed|(?:按需|需要时|必要时)(?:服用|[吃服](?=$|[，,]))?")
    return f"{_interval(found)};{AS_NEEDED_RULE}" if found else ""


def _cut_after_completion(sentence: _Sentence) -> str:
    found = sentence.cut(
        rf"(?:every )?{_SPAN} after (?:i last \w+(?: (?:it|them|so))?|"
        r"(?:the|my|each) last (?:dose|time|one)|completion)",
        rf"every {_SPAN},? (?:after|from when) (?:i(?:'ve| have)? (?:do|did|done|finish(?:ed)?|completed?)"
        r"(?: (?:it|them|so))?|it(?:'s| is| was) (?:last )?done)(?=$|,| at \d)",
        rf"every! ?{_SPAN}",
        rf"(?:每次)?(?:完成|做完)之?后每隔?{_SPAN}(?:一次)?",
        rf"(?:{_LAST_TIME}(?P<deed>\w{{0,4}}?)|完成|做完)之?后的?(?:再?[过隔])?{_SPAN}(?:[之以]?后)?再?",
    )
    if not found and _ASKS.search(sentence.text):
        found = sentence.cut(
            rf"{_LAST_TIME}(?P<deed>(?:(?![的那这])\w){{0,8}}?)(?:再?[过隔满]了?)?{_SPAN}"
            r"(?(since)(?:[之以]?后|时)?|[之以]?后)[再就]?"
        )
    if found and _counts_from_another_deed(found, sentence.text):
        raise InvalidInput(
            _(
                "I have not set anything. To count from each time that it is done, say "
                "“water the plants 3 days after I last did”. For one reminder, give its day."
            )
        )
    return f"{_interval(found)};{COMPLETION_RULE}" if found else ""


def _counts_from_another_deed(found: re.Match[str], rest: str) -> bool:
    """上次浇花3天后提醒我浇花 repeats. 上次体检3个月后提醒我复查 counts from a day that Amaya does not know."""
    deed = found.groupdict().get("deed") or ""
    return "每次" not in found[0] and not set(deed) <= set(f"{rest}做完成好过了")


def _cut_cycle(sentence: _Sentence) -> str:
    found = sentence.cut(
        rf"(?P<on>{_N}) (?:days )?on,? (?:and |then )?(?P<off>{_N}) (?:days )?off",
        rf"连?[吃服用](?P<on>{_N})天[，, ]?停药?(?P<off>{_N})天",
    )
    return f";X-CYCLE={_number(found['on'])}/{_number(found['off'])}" if found else ""


def _hours_named(text: str) -> int:
    """Two in "at 9am and 9pm"."""
    found = _HOURS.search(text)
    return len(re.findall(_HOUR, found[0], re.IGNORECASE)) if found else 0


def _cut_course(sentence: _Sentence, *, is_medicine: bool, hours: int) -> int:
    """Returns how many doses a day it names. "Run twice a day", with no end, is a habit and no course."""
    if len(steps := list(_STEP.finditer(sentence.text))) > 1:
        sentence.fields["taper"] = "; ".join(f"{step['dose']} x {_number(step['n'])}" for step in steps)
        for _step in steps:
            sentence.cut(_STEP.pattern)
    per_day = (
        rf"(?:(?P<n>{_N}) times|(?P<word>once|twice)) (?:a day|daily|per day)",
        rf"[每一][天日](?:吃|服用?)?(?P<n>{_N})次",
    )
    has_doses = any(re.search(pattern, sentence.text, re.IGNORECASE) for pattern in per_day)
    # With one hour, "take the car at 9am for 3 days" is no course.
    is_timed = is_medicine if hours > 1 else hours and mentions_medicine(sentence.text)
    is_course = has_doses or is_timed or (is_medicine and re.search("every|daily|每", sentence.text, re.IGNORECASE))
    lengths = (
        rf"for (?P<n>{_N}) (?P<unit>day|week)s?",
        rf"(?:连续?[吃服用]?|[共吃服]用?|持续)(?P<n>{_N})(?P<unit>天|周)",
    )
    if is_course and (length := sentence.cut(*lengths)):
        sentence.fields["course_days"] = _number(length["n"]) * (7 if _frequency(length) == "WEEKLY" else 1)
    is_reminder_at_hours = hours > 1 and _ASKS.search(sentence.text)
    found = sentence.cut(*per_day) if is_medicine or is_reminder_at_hours or sentence.fields else None
    return _number(found["n"] or found.groupdict().get("word")) if found else 0


def _dose_times(doses: int, first: When | None, now: datetime) -> list[When]:
    """At the usual hours or, from a time that was named, evenly through the day."""
    if doses not in _USUAL_HOURS:
        raise InvalidInput(_("I have not set anything. Give the times of the doses, or the hours between them."))
    hours = _USUAL_HOURS[doses]
    start = first if isinstance(first, datetime) else datetime.combine(first or now.date(), time(hours[0]))
    return [start + timedelta(hours=hour - hours[0]) for hour in hours]


def _task_meant(title: str, now: datetime) -> Task | None:
    """With no title, the task that has just rung or was last changed."""
    open_tasks = Task.objects.filter(status=TaskStatus.TODO)
    if title := _title(title):
        return open_tasks.filter(title__iexact=title).first()
    latest, item = open_tasks.order_by("-updated_at_utc").first(), last_unanswered("", now)
    if item and not (latest and latest.updated_at_utc > (item.last_reminded_at_utc or now)):
        latest = item.task
    elif latest and now - latest.updated_at_utc > timedelta(minutes=10):
        latest = None
    if not latest:
        raise InvalidInput(_("Say what to nag you about, as in “nag me every 15 minutes to send the form”."))
    return latest


def _series_called(title: str) -> Task | None:
    named = Task.objects.filter(status=TaskStatus.TODO, title__iexact=_title(title))
    series = list(named.exclude(recurrence_rule="")[:2])
    return series[0] if len(series) == 1 else None


def _medicine_taken(text: str) -> Task | None:
    if name_first := re.fullmatch(r"([^吃服]+?)又?[吃服]了", text):  # For other tasks, a report like 花浇了.
        task = _medicine_taken(f"吃了{name_first[1]}")
        return task if task and task.is_as_needed else None
    if not (found := _TOOK.fullmatch(text.lower())):
        return None
    name = found["en"] or found["zh"]
    # The whole name, or 吃了饭 would tick off 饭后吃药.
    whole = re.compile(rf"(?:^|[\W吃服用]){re.escape(name)}(?:$|[\W\d])")
    doses = Q(is_medicine=True) | Q(recurrence_rule__contains=AS_NEEDED_RULE)
    candidates = Task.objects.filter(doses, status=TaskStatus.TODO, title__icontains=name)
    named = [task for task in candidates if whole.search(task.title.lower())]
    return named[0] if len(named) == 1 else None


def _taken_at(text: str, now: datetime) -> datetime:
    """The last time that the clock showed the hour that is named, if one is."""
    if not (said := _TOOK_AT.search(text)):
        return now
    local = timezone.localtime(now)
    reading = read_time(said[0].strip(), now=local.replace(hour=0, minute=0, second=0, microsecond=0))
    clocks = [timezone.localtime(as_instant(one)).time() for one in (reading.at, reading.alternative) if one]
    times = (instant(datetime.combine(local.date() - back, clock)) for clock in clocks for back in (0 * DAY, DAY))
    if not (at := max((one for one in times if one <= now), default=None)):
        raise InvalidInput(reading.declined)
    return at


def _tick_dose(action: Action, task: Task, *, at: datetime) -> None:
    """Saying it twice must not silence the next dose."""
    if task.keeps_to_calendar and (due := current_occurrence(task, now=action.now).at_utc) > at + _EARLY:
        problem = _("I changed nothing: the next dose of “%(title)s” is %(when)s. /history corrects earlier ones.")
        raise InvalidInput(problem % {"title": task.title, "when": when_text(due)})
    tasks.finish_current(action, task, done_at=at)


def _interval(found: re.Match[str]) -> str:
    return f"FREQ={_frequency(found)};INTERVAL={_number(found['n'])}"


def _frequency(found: re.Match[str]) -> str:
    return _UNITS[found["unit"].lower()[:3]]


def _number(word: str | None) -> int:
    word = (word or "1").lower()
    tens, ten, units = word.partition("十")
    if ten:
        return _NUMBERS.get(tens, 1) * 10 + _NUMBERS.get(units, 0)
    return int(word) if word.isdecimal() else _NUMBERS.get(word, 0)
