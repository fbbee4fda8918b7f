"""Reads a new time for something that has one already, keeping whatever the words leave unsaid."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta

from django.utils import timezone

from agent_app.conversation.offline.change_phrases import plain
from amaya_site.text import has_chinese
from amaya_site.times import When, instant
from tasks_app.phrases import Reading, read_time

_HOUR = r"(?:\d{1,2}(?:[:.：]\d\d)?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_CLOCK_ONLY = re.compile(
    rf"(?:at |by )?(?:(?:half|quarter) (?:past |to )?)?(?:{_HOUR} ?(?:[ap]\.?m\.?|o'clock)?|noon|midday)"
    r"(?: in the (?:morning|afternoon|evening))?|"
    r"(?:[早晚]上|[上中下]午|傍晚|凌晨)? ?"
    r"(?:[\d零一二两三四五六七八九十]+ ?[点:：][\d零一二三四五六七八九十半刻分钟整]*)|中午",
    re.IGNORECASE,
)
_HALF_OF_DAY = re.compile(
    r"[ap]\.?m|noon|midday|morning|evening|[早晚午晨]|\b0\d|\b(?:1[3-9]|2\d)[:.：点]", re.IGNORECASE
)
_AROUND = re.compile(
    r"^(?:(?:how about|maybe|say|make it|for|to|around|about) |就|在|大概)|"
    r"(?: instead| sharp|-?ish|左右|好了|就行|就好)$",
    re.IGNORECASE,
)
_HOURS = re.compile(rf"(?:from )?(?:{_CLOCK_ONLY.pattern}) ?(?:[-–~到至]|to|until) ?(?:{_CLOCK_ONLY.pattern})", re.I)
_NO_DAY = re.compile(
    r"(?:in |at )?(?:the )?(?:(?:early|late) )?(?:morning|afternoon|evening|night|midnight|"
    r"(?:lunch|dinner|tea|bed|breakfast) ?(?:time)?)|[早晚]上|[上下]午|傍晚|早晨|半夜|睡前|[早午晚]饭.*",
    re.IGNORECASE,
)
_FROM_THE_OLD_DAY = re.compile(r"\b(?:next|following|same|that) (?:day|morning|afternoon|evening)\b|\blater$", re.I)
_A_BOUND = re.compile(r"(?:until|till|through|from|starting)\b|从|直到|.*(?:开始|起|为止)$", re.IGNORECASE)


def time_alone(words: str, now: datetime) -> Reading | None:
    """None unless the words are a time and nothing else. It may be one that was declined."""
    words = _bare(words)
    reading = read_time(f"at {words}" if re.fullmatch(_HOUR, words) else words, now=timezone.localtime(now))
    if _A_BOUND.match(words) and not (reading.recurrence_rule or reading.end_at):  # "Until Friday" is no new time.
        return None
    return reading if (reading.at or reading.passed) and not reading.rest else None


def is_clock_only(words: str) -> bool:
    return bool(_CLOCK_ONLY.fullmatch(_bare(words)))


def time_instead(words: str, old: When | None, now: datetime) -> Reading | None:
    """A bare hour stays on the old day and in the nearer half of it, and a bare day keeps the old hour."""
    reading = time_alone(words, now)
    if not old and words.strip().isdecimal():  # "Change the eggs to 12".
        return None
    if not (reading and reading.at and old):
        return reading
    before = timezone.localtime(instant(old))
    is_other_day = before.date() != timezone.localdate(now)
    if is_other_day and (_NO_DAY.fullmatch(_bare(words)) or _FROM_THE_OLD_DAY.search(words)):
        return None  # The parser counts from today, which is not what is meant.
    if not isinstance(reading.at, datetime):
        at = datetime.combine(reading.at, before.timetz()) if isinstance(old, datetime) else reading.at
        return replace(reading, at=at)
    if is_clock_only(words) or _HOURS.fullmatch(_bare(words)):
        options = [datetime.combine(before.date(), reading.at.timetz())]
        if isinstance(old, datetime) and not _HALF_OF_DAY.search(words):
            options.append(options[0].replace(hour=(reading.at.hour + 12) % 24))
        if ahead := [option for option in options if option > now]:
            at = min(ahead, key=lambda option: abs(option - before))
            end_at = at + (reading.end_at - reading.at) if reading.end_at else None
            return replace(reading, at=at, end_at=end_at)
    elif isinstance(old, datetime) and _is_nearer_in_the_evening(words, reading, before):
        return replace(reading, at=reading.at.replace(hour=reading.at.hour + 12), alternative=None)
    return reading


def _is_nearer_in_the_evening(words: str, reading: Reading, before: datetime) -> bool:
    """For something at 19:00, "Friday at 8" is 20:00."""
    is_bare_hour = reading.alternative and not (reading.end_at or _HALF_OF_DAY.search(words))
    return bool(is_bare_hour) and isinstance(reading.at, datetime) and reading.at.hour < min(12, before.hour - 6)


def span_of(words: str, now: datetime) -> timedelta | None:
    start = datetime.combine(timezone.localdate(now), time(), timezone.get_current_timezone())
    words = re.sub(r"^the ", "a ", words, flags=re.IGNORECASE)  # "The day before".
    reading = read_time(f"{words}后" if has_chinese(words) else f"in {words}", now=start)
    if not reading.at or reading.rest:
        return None
    return reading.at - start if isinstance(reading.at, datetime) else reading.at - start.date()


def _bare(words: str) -> str:
    return _AROUND.sub("", plain(words)).strip(" ,，?？")
