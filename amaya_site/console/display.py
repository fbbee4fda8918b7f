"""How values look in lists and on pages. Everything here escapes what it is given."""

import json
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Literal, TypeAlias

from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from amaya_site.text import one_line, shorten, when_text

if TYPE_CHECKING:
    from django.utils.functional import _StrPromise

Words: TypeAlias = "str | _StrPromise"
Tone = Literal["grey", "blue", "green", "amber", "red", "violet"]

NOTHING = "–"
_NAMING_ATTRIBUTES = ("title", "label", "name", "goal", "text")


def row_name(row: object) -> str:
    """What a page calls a row. A model's own `__str__` is only its id, which is all that the history may keep."""
    names = (getattr(row, attribute, None) for attribute in _NAMING_ATTRIBUTES) if isinstance(row, Model) else ()
    return shorten(one_line(str(next(filter(None, names), row))), 100)


def with_names(row: Model, heading: Words, others: Iterable[Model]) -> str:
    names = ", ".join(map(row_name, others))
    return f"{row_name(row)} · {heading} {shorten(names, 300)}" if names else row_name(row)


def row_url(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def row_link(row: Model | None) -> str:
    return link(row_url(row), row_name(row)) if row else NOTHING


def link(url: str, text: object) -> SafeString:
    return format_html('<a class="am-link" href="{}">{}</a>', url, text)


def badge(text: object, tone: Tone) -> SafeString:
    return format_html('<span class="am-badge am-{}">{}</span>', tone, text)


def moment(when: date | None, *, alarming: bool = False) -> str:
    if when is None:
        return NOTHING
    return format_html('<span class="am-time{}">{}</span>', " am-alarm" if alarming else "", when_text(when))


def with_note(text: object, note: object) -> SafeString:
    """Adds a second, quieter line."""
    return format_html('<span class="am-cell">{}<small>{}</small></span>', text, note)


def verbatim(value: object) -> SafeString:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return format_html('<pre class="am-verbatim">{}</pre>', text)
