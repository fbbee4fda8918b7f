"""Form fields and widgets that several pages share."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES

from amaya_site.errors import InvalidInput
from amaya_site.hours import WeeklyHours, hours_read, hours_text

INPUT_STYLE = {"class": " ".join(INPUT_CLASSES)}


def with_plain_newlines(value: Any) -> Any:
    """Browsers end a text box's lines with CRLF, which would make untouched text look changed."""
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


class ClockInput(forms.TimeInput):
    input_type = "time"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(INPUT_STYLE | (attrs or {}), format="%H:%M")


class HoursField(forms.Field):
    """Hours by weekday, as a line of text."""

    widget = forms.TextInput({**INPUT_STYLE, "placeholder": _("Mon–Fri 09:00–12:00, 13:00–17:00; Sat 10:00–14:00")})

    def prepare_value(self, value: WeeklyHours | str | None) -> str | None:
        return hours_text(value) if isinstance(value, dict) else value

    def to_python(self, value: str | None) -> WeeklyHours:
        try:
            return hours_read(value or "")
        except InvalidInput as error:
            raise ValidationError(str(error)) from None
