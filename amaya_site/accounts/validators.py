import re
from functools import cache
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _


@cache
def _zones_by_lowercase() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def find_zone(name: str) -> str | None:
    """The IANA name, given it in any letter case."""
    return _zones_by_lowercase().get(name.strip().lower().replace(" ", "_"))


def validate_zone(name: str) -> None:
    if find_zone(name) != name:
        raise ValidationError(_("“%(name)s” is not a time zone such as Asia/Shanghai.") % {"name": name})


def validate_proactive_time(value: str) -> None:
    if not re.fullmatch(r"auto|off|([01][0-9]|2[0-3]):[0-5][0-9]", value):
        raise ValidationError(_("Use a time such as 08:30, or auto, or off."))
