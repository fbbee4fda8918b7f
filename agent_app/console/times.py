"""Fields for a time, which take words in either language and preview what they were read as."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from datetime import timezone as fixed_offset
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from agent_app.actions.settings import read_switch
from amaya_site.accounts.scope import current_user
from amaya_site.console.display import Words
from amaya_site.console.fields import INPUT_STYLE, ClockInput
from amaya_site.console.pages import Page
from amaya_site.console.site import site
from amaya_site.text import sentences, shorten, when_text
from amaya_site.times import When, instant, local_day
from tasks_app.phrases import read_time
from tasks_app.services.timing import YEARS

_MOST_CHARS = 200
_ISO_DAY = re.compile(r"[0-9]{4,}-[0-9]{2}-[0-9]{2}")
_SKIPPED = _("The clocks go forward on that day, and skip this time. Choose another.")


def _read_whole(text: str, hint: Words, now: datetime, since: datetime | None = None) -> tuple[When, datetime | None]:
    """The one time that all of the words give, which may have passed, and the other reading of a bare hour."""
    reading = read_time(text[: _MOST_CHARS + 1], now=now, since=since)
    when = reading.at or reading.passed
    if when is None or len(text) > _MOST_CHARS:
        raise ValidationError(sentences(reading.declined, hint))
    if reading.rest.strip():
        unread = _("“%(words)s” was not understood.") % {"words": shorten(reading.rest, 40)}
        raise ValidationError(sentences(unread, hint))
    if reading.recurrence_rule or reading.end_at:
        raise ValidationError(sentences(_("This field takes one time."), hint))
    if reading.is_skipped:
        raise ValidationError(_SKIPPED)
    return when, reading.alternative


def _read_when(text: str, since: datetime | None = None) -> tuple[When, datetime | None]:
    hint = _("Write a time such as “tomorrow 3pm”, or clear the words and pick one.")
    return _read_whole(text, hint, timezone.localtime(), since)


def _start_in(data: Mapping[str, Any], name: str) -> datetime | None:
    """What the `WhenField` of this name holds, if that can be read."""
    with suppress(ValidationError, OverflowError):
        if start := WhenField(required=False).clean([data.get(f"{name}_{part}") for part in "012"]):
            return timezone.localtime(instant(start))
    return None


def _read_clock(text: str) -> str:
    """As "08:30". Figures alone are on the 24-hour clock."""
    text, hint = text.strip().replace("：", ":"), _("Write a time of day such as 08:30 or “8pm”.")
    if figures := re.fullmatch(r"([0-9]{1,2})(?:[:.]([0-9]{2})(?::[0-9]{2})?)?", text):
        if int(figures[1]) > 23 or int(figures[2] or 0) > 59:
            raise ValidationError(hint)
        return f"{int(figures[1]):02}:{figures[2] or '00'}"
    now = timezone.localtime()
    now = now.astimezone(fixed_offset(now.utcoffset() or timedelta()))  # Tomorrow may be the day that skips an hour.
    when, _other = _read_whole(f"tomorrow {text}" if text.isascii() else f"明天{text}", hint, now)
    if not isinstance(when, datetime):
        raise ValidationError(hint)
    return f"{when:%H:%M}"


def _read_greeting_time(text: str) -> str:
    switch = read_switch(text)
    return switch if switch in ("auto", "off") else _read_clock(text)


def _day_and_clock(when: When | None) -> tuple[date | None, time | None]:
    if not isinstance(when, datetime):
        return when, None
    local = timezone.localtime(when)
    return local.date(), time(local.hour, local.minute)


class _WordsInput(forms.TimeInput):
    """A text box with a preview below it. A stored time of day is shown without its seconds."""

    template_name = "console/words_input.html"

    def __init__(self, kind: str, attrs: dict[str, Any] | None = None) -> None:
        preview = {
            "hx-get": reverse_lazy("admin:time_preview", args=[kind]),
            "hx-trigger": "input delay:300ms",
            "hx-sync": "this:replace",
            "hx-target": "next .am-reading",
        }
        super().__init__({**INPUT_STYLE, "autocomplete": "off", **preview, **(attrs or {})}, format="%H:%M")


class WhenWidget(forms.MultiWidget):
    """The browser's own pickers, which work well on a phone, and a box whose words fill them."""

    template_name = "console/when_widget.html"

    def __init__(self) -> None:
        day = forms.DateInput({**INPUT_STYLE, "type": "date", "aria-label": _("Date")}, format="%Y-%m-%d")
        words = _WordsInput("when", {"aria-label": _("In words"), "placeholder": _("or in words: tomorrow 3pm")})
        super().__init__([day, ClockInput({"aria-label": _("Time")}), words])

    def decompress(self, value: date | None) -> list[date | time | None]:
        return [*_day_and_clock(value), None]

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_0"


class WhenField(forms.MultiValueField):
    """An instant on the user's wall clock. Unless `needs_time`, a date with no time stays a date.

    Words outrank the pickers. A browser leaves out those that it has shown there, so they are not read a second time.
    """

    widget = WhenWidget

    def __init__(self, *, needs_time: bool = False, **options: Any) -> None:
        self.needs_time = needs_time
        self._since: datetime | None = None
        parts = [forms.DateField(required=False), forms.TimeField(required=False), forms.CharField(required=False)]
        super().__init__(parts, require_all_fields=False, **options)

    def count_from(self, start: forms.BoundField) -> None:
        """Makes "5pm" or "Friday" the first after what another `WhenField` of the form holds."""
        name = start.html_name
        self._since = _start_in(start.form.data, name)
        self.widget.widgets[-1].attrs |= {"hx-include": f"[name^={name}_]", "hx-vals": json.dumps({"since": name})}

    def compress(self, data_list: list[Any]) -> date | None:
        day, clock, words = [*data_list, None, None, None][:3]
        if words:
            day, clock = _day_and_clock(_read_unseen(words, self._since))
        if day is None and clock is None and not self.required:
            return None
        if day is None or (clock is None and self.needs_time):
            raise ValidationError(_("Give a date as well as a time.") if day is None else _("Give a time too."))
        if clock is None:
            return day
        try:
            when = instant(datetime.combine(day, clock))
            is_skipped = timezone.localtime(when.astimezone(UTC)).time() != clock
        except OverflowError:
            raise ValidationError(_("Check the year.")) from None
        if is_skipped:
            raise ValidationError(_SKIPPED)
        return when


def _read_unseen(words: str, since: datetime | None) -> When:
    when, other = _read_when(words, since)
    if other:
        readings = {"one": when_text(when), "other": when_text(other)}
        raise ValidationError(_("That could be %(one)s or %(other)s. Say which.") % readings)
    return when


def _read_day(words: str, *, looks_back: bool) -> date:
    """Looking back, "Monday" or "1 March" is the latest that has come."""
    now = timezone.localtime()
    hint = _("Write a day such as “yesterday” or “1 March”, or clear the words and pick one.")
    for days in (6, 30, 364) if looks_back else ():
        since = timezone.localtime(instant(now.date() - timedelta(days=days)))
        if (day := local_day(_read_whole(words, hint, now, since)[0], current_user().zone)) <= now.date():
            return day
    return local_day(_read_whole(words, hint, now)[0], current_user().zone)


class _DayWidget(forms.DateInput):
    """The picker keeps the field's own name, which links use."""

    def __init__(self, kind: str) -> None:
        super().__init__({**INPUT_STYLE, "type": "date"}, format="%Y-%m-%d")
        self.words = _WordsInput(kind, {"aria-label": _("In words"), "placeholder": _("or in words: Monday")})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        is_words = isinstance(value, str) and not _ISO_DAY.fullmatch(value)
        picker = super().render(name, None if is_words else value, attrs, renderer)
        words = self.words.render(f"{name}_words", value if is_words else None, renderer=renderer)
        return format_html('<div class="am-when am-day-only">{}{}</div>', picker, words)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return data.get(f"{name}_words", "").strip() or data.get(name)


class DayField(forms.DateField):
    def __init__(self, *, looks_back: bool = False, **options: Any) -> None:
        self.looks_back = looks_back
        super().__init__(**{"widget": _DayWidget("past-day" if looks_back else "day"), **options})

    def to_python(self, value: Any) -> date | None:
        try:
            return super().to_python(value)
        except ValidationError:
            if _ISO_DAY.fullmatch(value):
                raise
            return _read_day(value, looks_back=self.looks_back)

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value.year not in YEARS:
            raise ValidationError(_("Check the year."))


class ClockField(forms.TimeField):
    """Takes "22:00", "10pm" or "晚上十点"."""

    widget = _WordsInput("clock")

    def to_python(self, value: Any) -> time | None:
        return super().to_python(value.strip() and _read_clock(value) if isinstance(value, str) else value)


class GreetingTimeField(forms.CharField):
    """Takes "8:30", "8pm", "早上八点半" or "Off", and gives the stored form."""

    widget = _WordsInput("greeting")

    def __init__(self, **options: Any) -> None:
        options["max_length"] = None  # The words may be longer than the stored form.
        super().__init__(**options)

    def to_python(self, value: Any) -> str:
        text = super().to_python(value) or ""
        return text and _read_greeting_time(text)


def _when_preview(when: When, other: datetime | None, *, words: str) -> str:
    day, clock = _day_and_clock(when)
    doubt = _("If you mean %(other)s, say so.") % {"other": when_text(other)} if other else ""
    return format_html(
        '<span data-words="{}" data-date="{}" data-time="{}">→ {}</span> {}',
        *(words, day, f"{clock:%H:%M}" if clock else "", when_text(when), doubt),
    )


def _clock_preview(words: str, *, may_switch: bool) -> str:
    clock = _read_greeting_time(words) if may_switch else _read_clock(words)
    return format_html("→ {}", {"auto": _("automatic"), "off": _("off")}.get(clock, clock))


@site.page
class _TimePreview(Page):
    """The box sends its words first, under its own name, which differs from row to row."""

    route, name = "time-preview/<slug:kind>/", "time_preview"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        words, kind = str(next(iter(request.GET.values()), "")), kwargs["kind"]
        if not words.strip():
            return HttpResponse()
        try:
            if kind == "when":
                since = _start_in(request.GET, request.GET.get("since", ""))
                html = _when_preview(*_read_when(words, since), words=words)
            elif kind in ("day", "past-day"):
                html = _when_preview(_read_day(words, looks_back=kind == "past-day"), None, words=words)
            else:
                html = _clock_preview(words, may_switch=kind == "greeting")
        except ValidationError as refusal:
            html = format_html('<span class="am-alarm">{}</span>', " ".join(refusal.messages))
        return HttpResponse(html)
