"""Small helpers for the words that people and models read."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from django.template.loader import render_to_string
from django.utils import dateformat, timezone, translation

_CHINESE = re.compile(r"[\u3400-\u9fff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_WEEKDAYS = {"zh": "周一 周二 周三 周四 周五 周六 周日".split(), "en": "Mon Tue Wed Thu Fri Sat Sun".split()}  # noqa: SIM905
_NEAR_DAYS = {"zh": {-1: "昨天 ", 0: "今天 ", 1: "明天 "}, "en": {-1: "yesterday, ", 0: "today, ", 1: "tomorrow, "}}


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


def with_near_days(html: str) -> str:
    """Puts "today", "tomorrow" or "Thursday" to the dates that `when_text` wrote. Call it as a chat message is drawn.

    The date stays, since the message may be read days later. What is bold is a title, and is left as the user wrote it.
    """
    today, in_chinese = timezone.localdate(), translation.get_language().startswith("zh")
    words = _NEAR_DAYS["zh" if in_chinese else "en"]
    named = {}
    for offset in range(-1, 7):
        day = today + timedelta(days=offset)
        if offset in words:
            named[when_text(day)] = words[offset] + when_text(day)
        elif not in_chinese:
            named[when_text(day)] = f"{dateformat.format(day, 'l')} {day}"
    pattern = "|".join(["<b>.*?</b>", *map(re.escape, named)])
    return re.sub(pattern, lambda match: named.get(match[0], match[0]), html)


def sentences(*parts: object) -> str:
    """Joins them with a space, except after Chinese punctuation, which brings its own."""
    texts = [str(part) for part in parts if part]
    return "".join(text if text.endswith(tuple("。！？：；")) else f"{text} " for text in texts).strip()
