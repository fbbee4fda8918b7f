"""The Chinese lunar calendar. lunar_python does the astronomy, and is imported only when a year is first needed."""

from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

# The 24 solar terms in the order in which a Gregorian year meets them.
SOLAR_TERMS = (
    *("小寒", "大寒", "立春", "雨水", "惊蛰", "春分", "清明", "谷雨", "立夏", "小满", "芒种", "夏至"),
    *("小暑", "大暑", "立秋", "处暑", "白露", "秋分", "寒露", "霜降", "立冬", "小雪", "大雪", "冬至"),
)
LUNAR_YEARS = range(1600, 3000)
_JULIAN_DAY_OF_ORDINAL_ZERO = 1_721_425


class LunarDate(NamedTuple):
    year: int
    month: int
    day: int
    leap: bool = False


class LunarMonth(NamedTuple):
    year: int
    number: int
    leap: bool
    first_day: date
    length: int

    def day(self, number: int) -> date:
        return self.first_day + timedelta(days=number - 1)


def solar_to_lunar(day: date) -> LunarDate:
    """Raises ValueError outside LUNAR_YEARS."""
    for year in (day.year, day.year - 1):
        for month in lunar_months(year):
            if 0 <= (offset := (day - month.first_day).days) < month.length:
                return LunarDate(year, month.number, offset + 1, month.leap)
    raise ValueError(f"{day} is outside the lunar calendar's range.")


def solar_term(year: int, name: str) -> date | None:
    """The day, in China, of a term such as 清明 or 冬至 in a Gregorian year. None for an unknown name."""
    if name not in SOLAR_TERMS or year not in LUNAR_YEARS:
        return None
    from lunar_python import LunarYear

    # The library's table opens with the last two terms of the year before.
    return _from_julian(LunarYear.fromYear(year).getJieQiJulianDays()[SOLAR_TERMS.index(name) + 2])


@cache
def lunar_months(year: int) -> tuple[LunarMonth, ...]:
    """The 12 or 13 months of a lunar year, in order."""
    if year not in LUNAR_YEARS:
        return ()
    from lunar_python import LunarYear

    return tuple(
        LunarMonth(year, abs(m.getMonth()), m.isLeap(), _from_julian(m.getFirstJulianDay()), m.getDayCount())
        for m in LunarYear.fromYear(year).getMonthsInYear()
    )


def _from_julian(julian_day: float) -> date:
    """A Julian day begins at noon, hence the half."""
    return date.fromordinal(int(julian_day + 0.5) - _JULIAN_DAY_OF_ORDINAL_ZERO)
