"""Says a repeat rule in the active language."""

from collections.abc import Iterable
from datetime import date, datetime

from django.utils import timezone, translation
from django.utils.dates import MONTHS, WEEKDAYS_ABBR
from django.utils.translation import gettext as _

from amaya_site.text import when_text
from amaya_site.times import When, local_day
from tasks_app.recurrence.days import Pattern, pattern_of
from tasks_app.recurrence.rules import Frequency, Month, Rule, Weekday, parse_rule

_LUNAR_MONTHS = "正二三四五六七八九十冬腊"
_DIGITS = "一二三四五六七八九十"
_JOINS_ITS_DAYS = (Frequency.YEARLY, Frequency.MONTHLY, Frequency.WEEKLY)  # 每月15日, with no 的.
_MONDAY_TO_FRIDAY = tuple(Weekday(number) for number in range(5))


def describe_rule(text: str, *, start: When) -> str:
    """As in "every 2 weeks on Mon, Wed, 10 times". `start` supplies what the rule leaves unsaid."""
    rule, zone = parse_rule(text), timezone.get_current_timezone()
    pattern = pattern_of(rule, local_day(start, zone))
    words = _how_often(rule)
    if rule.as_needed:
        return _("as needed, at most %(how_often)s") % {"how_often": words}
    if rule.from_completion:
        words = _("%(how_often)s, counted from when it was last done") % {"how_often": words}
    elif days := _which_days(rule, pattern):
        words = _on(words, days, rule)
    clauses = [words, *_details(rule, start)]
    if rule.count:
        clauses.append(_("%(count)d times") % {"count": rule.count} if rule.count > 1 else _("once"))
    if rule.until and rule.until.year < date.max.year:
        clauses.append(_("until %(date)s") % {"date": when_text(local_day(rule.until, zone))})
    return ("，" if _in_chinese() else ", ").join(clauses)


def _how_often(rule: Rule) -> str:
    if _is_every_workday(rule):
        if rule.workdays == "CN" and _in_chinese():
            return "每个法定工作日"  # What everyone in China calls them.
        return _("every working day (%(country)s)") % {"country": rule.workdays}
    single, several = {
        Frequency.YEARLY: (_("every year"), _("every %(count)d years")),
        Frequency.MONTHLY: (_("every month"), _("every %(count)d months")),
        Frequency.WEEKLY: (_("every week"), _("every %(count)d weeks")),
        Frequency.DAILY: (_("every day"), _("every %(count)d days")),
        Frequency.HOURLY: (_("every hour"), _("every %(count)d hours")),
        Frequency.MINUTELY: (_("every minute"), _("every %(count)d minutes")),
    }[rule.frequency]
    return single if rule.interval == 1 else several % {"count": rule.interval}


def _on(how_often: str, days: str, rule: Rule) -> str:
    if _in_chinese() and rule.interval == 1 and rule.frequency in _JOINS_ITS_DAYS:
        return f"{how_often}{days}".replace("周周", "周")
    return _("%(how_often)s on %(days)s") % {"how_often": how_often, "days": days}


def _is_every_workday(rule: Rule) -> bool:
    return bool(rule.workdays) and rule.frequency == Frequency.DAILY and rule.interval == 1


def _which_days(rule: Rule, pattern: Pattern) -> str:
    within_month = [
        _listed(_month_day(number, is_lunar=rule.is_lunar) for number in pattern.month_days),
        _("Mon to Fri") if pattern.weekdays == _MONDAY_TO_FRIDAY else _listed(map(_weekday, pattern.weekdays)),
        _listed(_("%(nth)s day of the year") % {"nth": _nth(number).removesuffix("个")} for number in rule.year_days),
        _listed(_("%(nth)s week of the year") % {"nth": _nth(number)} for number in rule.week_numbers),
    ]
    days = _(" if also ").join(filter(None, within_month))
    if 0 < len(pattern.months) < 12:
        months = _listed(_month(month, is_lunar=rule.is_lunar) for month in pattern.months)
        days = _("%(days)s of %(months)s") % {"days": days or _("the days"), "months": months}
    return _("%(days)s (lunar)") % {"days": days} if rule.is_lunar and days else days


def _details(rule: Rule, start: When) -> Iterable[str]:
    if isinstance(start, datetime) and (rule.hours or rule.minutes):
        yield _clock_times(rule, timezone.localtime(start) if start.tzinfo else start)
    if rule.workdays and not _is_every_workday(rule):
        yield _("working days only (%(country)s)") % {"country": rule.workdays}
    if rule.cycle:
        yield _("%(on)d days on, %(off)d off") % {"on": rule.cycle.days_on, "off": rule.cycle.days_off}
    if rule.positions and not (isinstance(start, datetime) and _picks_times(rule)):
        yield _("only %(nth)s of those") % {"nth": _listed(map(_nth, rule.positions))}


def _picks_times(rule: Rule) -> bool:
    """Whether its positions only choose among the times of one day, as for 08:30 and 20:00."""
    is_plain_day = rule.frequency == Frequency.DAILY and bool(rule.hours) and not rule.seconds
    return is_plain_day and min(rule.positions, default=0) > 0


def _clock_times(rule: Rule, start: datetime) -> str:
    if not rule.is_within_a_day:
        hours, minutes = rule.hours or [start.hour], rule.minutes or [start.minute]
        times = [f"{hour:02}:{minute:02}" for hour in hours for minute in minutes]
        if _picks_times(rule):
            times = [time for position, time in enumerate(times, 1) if position in rule.positions]
        return _("at %(times)s") % {"times": _listed(times)}
    hours_text = _listed(f"{hour:02}" for hour in rule.hours)
    if len(rule.hours) > 2 and rule.hours[-1] - rule.hours[0] == len(rule.hours) - 1:
        hours_text = f"{rule.hours[0]:02}:00–{rule.hours[-1]:02}:59"
    return _("at %(times)s") % {"times": f"{hours_text} {_listed(f':{minute:02}' for minute in rule.minutes)}".strip()}


def _weekday(weekday: Weekday) -> str:
    name = f"周{'一二三四五六日'[weekday.number]}" if _in_chinese() else str(WEEKDAYS_ABBR[weekday.number])
    return _("%(nth)s %(weekday)s") % {"nth": _nth(weekday.nth), "weekday": name} if weekday.nth else name


def _month(month: Month, *, is_lunar: bool) -> str:
    if _in_chinese():
        return f"{'闰' * month.leap}{_LUNAR_MONTHS[month.number - 1] if is_lunar else month.number}月"
    return f"{'leap ' * month.leap}month {month.number}" if is_lunar else str(MONTHS[month.number])


def _month_day(number: int, *, is_lunar: bool) -> str:
    if number < 0:
        return _("%(nth)s day") % {"nth": _nth(number).removesuffix("个")}
    if not _in_chinese():
        return _nth(number)
    if not is_lunar:
        return f"{number}日"
    tens, units = divmod(number - 1, 10)
    return {20: "二十", 30: "三十"}.get(number, "初十廿卅"[tens] + _DIGITS[units])


def _nth(number: int) -> str:
    if _in_chinese():
        return "最后一个" if number == -1 else f"{'倒数' * (number < 0)}第{abs(number)}个"
    size = abs(number)
    suffix = "th" if size % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(size % 10, "th")
    return "the last" if number == -1 else f"the {size}{suffix}{' last' * (number < 0)}"


def _listed(words: Iterable[str]) -> str:
    return ("、" if _in_chinese() else ", ").join(words)


def _in_chinese() -> bool:
    return translation.get_language().startswith("zh")
