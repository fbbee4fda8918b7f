"""Small helpers for the words that people and models read."""

import re
from datetime import date, datetime
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone, translation

_CHINESE = re.compile(r"[\u3400-\u9fff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_WEEKDAYS = {"zh": "周一 周二 周三 周四 周五 周六 周日".split(), "en": "Mon Tue Wed Thu Fri Sat Sun".split()}  # noqa: SIM905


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
