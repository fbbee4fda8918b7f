"""Form fields that use the browser's own date and time pickers, which work well on a phone."""

from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES

from amaya_site.errors import InvalidInput
from amaya_site.hours import WeeklyHours, hours_read, hours_text
from amaya_site.times import instant

_STYLE = {"class": " ".join(INPUT_CLASSES)}


def with_plain_newlines(value: Any) -> Any:
    """Browsers end a text box's lines with CRLF, which would make untouched text look changed."""
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


class ClockInput(forms.TimeInput):
    input_type = "time"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(_STYLE | (attrs or {}), format="%H:%M")


class HoursField(forms.Field):
    """Hours by weekday, as a line of text."""

    widget = forms.TextInput({**_STYLE, "placeholder": _("Mon–Fri 09:00–12:00, 13:00–17:00; Sat 10:00–14:00")})

    def prepare_value(self, value: WeeklyHours | str | None) -> str | None:
        return hours_text(value) if isinstance(value, dict) else value

    def to_python(self, value: str | None) -> WeeklyHours:
        try:
            return hours_read(value or "")
        except InvalidInput as error:
            raise ValidationError(str(error)) from None


class WhenWidget(forms.MultiWidget):
    template_name = "console/when_widget.html"

    def __init__(self) -> None:
        day = forms.DateInput({**_STYLE, "type": "date", "aria-label": _("Date")}, format="%Y-%m-%d")
        super().__init__([day, ClockInput({"aria-label": _("Time")})])

    def decompress(self, value: date | None) -> list[date | time | None]:
        if not isinstance(value, datetime):
            return [value, None]
        local = timezone.localtime(value)
        return [local.date(), time(local.hour, local.minute)]

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_0"


class WhenField(forms.MultiValueField):
    """An instant on the user's wall clock. Unless `needs_time`, a date with no time stays a date."""

    widget = WhenWidget

    def __init__(self, *, needs_time: bool = False, **options: Any) -> None:
        self.needs_time = needs_time
        parts = [forms.DateField(required=False), forms.TimeField(required=False)]
        super().__init__(parts, require_all_fields=False, **options)

    def compress(self, data_list: list[Any]) -> date | None:
        if not data_list:
            return None
        day, clock = data_list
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
            raise ValidationError(_("The clocks go forward on that day, and skip this time. Choose another."))
        return when
