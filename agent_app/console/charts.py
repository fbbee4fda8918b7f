"""The charts of a user's page, as columns that a template draws with plain HTML."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import median
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.llm.usage import usage_by_day
from amaya_site.console.display import Tone, Words
from amaya_site.times import instant
from schedule_app.models import Answer, Delivery, ScheduleItem
from schedule_app.states import AWAITING_ANSWER, Status

DAYS = 14
_LATENESS_BOUNDS = (1, 5, 60, 600)  # In seconds.
_LATENESS_LABELS = (_("< 1 s"), _("1–5 s"), _("5–60 s"), _("1–10 min"), _("> 10 min"))


class Series(NamedTuple):
    name: Words
    tone: Tone


class Bar(NamedTuple):
    series: Series
    value: int
    percent: int  # Of the tallest column.


@dataclass(frozen=True)
class Chart:
    title: Words
    headline: Words
    series: Sequence[Series]
    values: dict[Words, Sequence[int]]  # For each column's label, a value for each series.

    @property
    def peak(self) -> int:
        return max(map(sum, self.values.values()))

    @property
    def columns(self) -> list[tuple[Words, list[Bar]]]:
        def bars(values: Sequence[int]) -> list[Bar]:
            pairs = zip(self.series, values, strict=True)
            return [Bar(series, value, round(100 * value / self.peak)) for series, value in pairs if value]

        return [(label, bars(values)) for label, values in self.values.items()]


_OUTCOMES = _ACKNOWLEDGED, _SKIPPED, _UNANSWERED, _FAILED = (
    Series(_("Acknowledged"), "green"),
    Series(_("Skipped"), "grey"),
    Series(_("Unanswered"), "amber"),
    Series(_("Failed"), "red"),
)


def outcome_chart(now: datetime) -> Chart:
    days = _days(now)
    items = ScheduleItem.objects.filter(reminder_time_utc__range=(instant(days[0]), now))
    rows = items.values_list("reminder_time_utc", "acknowledgment_status", "answer")
    counts = Counter((timezone.localdate(at), _outcome(state, answer)) for at, state, answer in rows)
    values: dict[Words, Sequence[int]] = {str(day.day): [counts[day, one] for one in _OUTCOMES] for day in days}
    totals = {"count": sum(column[0] for column in values.values()), "total": sum(map(sum, values.values()))}
    return Chart(_("Reminder outcomes"), _("%(count)d of %(total)d acknowledged") % totals, _OUTCOMES, values)


def _outcome(state: str, answer: str) -> Series | None:
    """None for one that was cancelled, or has been put off."""
    if answer:
        return {Answer.SNOOZE.value: None, Answer.SKIP.value: _SKIPPED}.get(answer, _ACKNOWLEDGED)
    if state == Status.FAILED:
        return _FAILED
    return _UNANSWERED if state in (Status.IGNORED, *AWAITING_ANSWER) else None


def lateness_chart(now: datetime) -> Chart:
    first_sends = Delivery.objects.filter(sent_at_utc__gte=instant(_days(now)[0]))
    seconds = [late for late in first_sends.values_list("late_by_seconds", flat=True) if late is not None]
    counts = Counter(bisect_right(_LATENESS_BOUNDS, late) for late in seconds)
    headline = _("Median %(seconds).1f s after the due time") % {"seconds": median(seconds)} if seconds else ""
    values: dict[Words, Sequence[int]] = {label: [counts[index]] for index, label in enumerate(_LATENESS_LABELS)}
    return Chart(_("Lateness"), headline, [Series(_("First sends"), "blue")], values)


def token_chart(now: datetime) -> Chart:
    usage = sorted(usage_by_day(now=now, days=DAYS).items())
    totals = {
        "tokens": f"{sum(used.tokens for _day, used in usage):,}",
        "calls": sum(used.calls for _day, used in usage),
    }
    return Chart(
        _("Token use"),
        _("%(tokens)s tokens in %(calls)d calls") % totals,
        [Series(_("Input"), "violet"), Series(_("Output"), "blue")],
        {str(day.day): [used.input_tokens, used.output_tokens] for day, used in usage},
    )


def _days(now: datetime) -> list[date]:
    return [timezone.localdate(now) - timedelta(days=age) for age in reversed(range(DAYS))]
