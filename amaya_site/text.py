"""Small helpers for the words that people and models read."""

import re
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from django.template.loader import render_to_string
from django.utils import dateformat, timezone, translation

_CHINESE = re.compile(r"[\u3400-\u9fff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_WEEKDAYS = {"zh": "周一 周二 周三 周四 周五 周六 周日".split(), "en": "Mon Tue Wed Thu Fri Sat Sun".split()}  # noqa: SIM905
_NEAR_DAYS = {"zh": {-1: "昨天", 0: "今天", 1: "明天"}, "en": {-1: "yesterday", 0: "today", 1: "tomorrow"}}
_LEAD = r"\b(?:on|at) |(?<=[\u3400-\u9fff]) "
_GAP = " (?=截止|开始|为止|暂停|的|[这那]一?次)"  # Before any other word, the space may set a title apart.
_HEADING = re.compile("<b>([^<]*)</b>")
_TITLE = "<b>.*?</b>|“.*?”"
_NAMED_ALREADY = "(?i:(?:yesterday|today|tomorrow), |[昨今明]天 )"
_NO_WORD_YET = re.compile(r"(?:<[a-z]+>|[\W\d])*")  # Tags, an icon or a number may lead the line.
_CLEAR_HOURS = range(5, 23)  # Around midnight, people disagree about which day is tomorrow.


def has_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def storable(text: str) -> str:
    """Drops control characters and lone surrogates, which SQLite, SMTP or a terminal would choke on."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def render_text(template: str, **context: Any) -> str:
    """Renders a prompt or an email from `templates/`, with no HTML escaping."""
    return render_to_string(template, context, using="text").strip()


def clock_text(instant: datetime) -> str:
    return f"{timezone.localtime(instant):%H:%M}"


def when_text(when: date | datetime) -> str:
    """The date spelled out with its weekday, then the local time if there is one."""
    day = timezone.localdate(when) if isinstance(when, datetime) else when
    clock = clock_text(when) if isinstance(when, datetime) else ""
    if translation.get_language().startswith("zh"):
        return f"{day}（{_WEEKDAYS['zh'][day.weekday()]}）{clock}"
    return f"{_WEEKDAYS['en'][day.weekday()]} {day} {clock}".strip()


def with_near_days(
    html: str, *, first_shown: datetime | None = None, keeps_dates: bool = False, now: datetime | None = None
) -> str:
    """Turns the dates that `when_text` wrote into "today", "tomorrow" or "Thursday". Call it as a message is drawn.

    The date stays beside the word where that could be misread: around midnight, for a day of next week, in a heading,
    and in a message from an earlier day that is drawn again. `keeps_dates` is for one that may be answered days later.
    A heading is a line all in bold. Anything else in bold or in quotes is a title, and is left as the user wrote it.
    """
    now = timezone.localtime(now)
    today = now.date()
    is_clear = not keeps_dates and now.hour in _CLEAR_HOURS and timezone.localdate(first_shown or now) == today
    days = {when_text(day): day for day in (today + timedelta(days=offset) for offset in range(-1, 7))}
    dates = "|".join(map(re.escape, days))
    pattern = f"{_TITLE}|{_NAMED_ALREADY}(?:{dates})|(?P<lead>{_LEAD})?(?P<day>{dates})(?P<gap>{_GAP})?"

    def named(line: str, *, is_clear: bool) -> str:
        if heading := _HEADING.fullmatch(line):
            return f"<b>{named(heading[1], is_clear=False)}</b>"
        name = partial(_near_day, today=today, is_clear=is_clear)
        return re.sub(pattern, lambda one: _fitted(one, name(days[one["day"]])) if one["day"] else one[0], line)

    return "\n".join(named(line, is_clear=is_clear) for line in html.split("\n"))


def _fitted(match: re.Match[str], name: str) -> str:
    """The sentence was written for a date. Nobody says "at tomorrow", and Chinese sets only digits apart."""
    lead, gap = match["lead"] or "", match["gap"] or ""
    if has_chinese(name):
        return f"{lead if name[0].isdigit() else lead.lstrip()}{name}"
    if lead.strip():
        lead = "" if name[0].islower() else "on "
    if _NO_WORD_YET.fullmatch(match.string, endpos=match.start()):
        name = name[0].upper() + name[1:]
    return f"{lead}{name}{gap}"


def _near_day(day: date, today: date, *, is_clear: bool) -> str:
    in_chinese = translation.get_language().startswith("zh")
    if word := _NEAR_DAYS["zh" if in_chinese else "en"].get((day - today).days):
        return word if is_clear else f"{word}{' ' if in_chinese else ', '}{when_text(day)}"
    weekday = _WEEKDAYS["zh"][day.weekday()] if in_chinese else dateformat.format(day, "l")
    if is_clear and day.weekday() > today.weekday():
        return weekday
    return when_text(day) if in_chinese else f"{weekday} {day}"


def labelled(label: str, value: str) -> str:
    return f"{label}：{value}" if translation.get_language().startswith("zh") else f"{label}: {value}"


def sentences(*parts: object) -> str:
    """Joins them with a space, except after Chinese punctuation, which brings its own."""
    texts = [str(part) for part in parts if part]
    return "".join(text if text.endswith(tuple("。！？：；")) else f"{text} " for text in texts).strip()
