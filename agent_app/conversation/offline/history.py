"""Answers "what did I finish today?" and "what did I miss?" from the records, with no model."""

import re
from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.conversation.offline.periods import Period, read_period
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import when_text
from amaya_site.times import DAY, instant
from schedule_app.history import Entry, history
from schedule_app.planning.messages import short
from tasks_app.models import Outcome

MOST_LISTED = 30
_QUESTION = re.compile(
    r"(?:what(?: tasks| things| all)? (?:did|have) i (?:finish(?:ed)?|completed?|do(?:ne)?|(?:get|got|gotten) done|"
    r"accomplish(?:ed)?)(?: so far)?|"
    r"我?\s*[都已经]*(?:完成|做完|做|干)了?些?(?:什么|哪些|啥)(?:事情?|任务)?[了呢]?)[\s?？.。]*",
    re.IGNORECASE,
)
_MISSES_QUESTION = re.compile(
    r"(?:(?:what|which)(?: doses| reminders| tasks)? (?:did|have) i miss(?:ed)?|"
    r"(?:did|have) i miss(?:ed)? (?:anything|any (?:doses|reminders))|"
    r"我?\s*都?(?:有没有)?(?:错过|漏掉|漏)了?些?(?:什么|哪些|啥)(?:事情?|任务|提醒|药)?[了呢吗]?)[\s?？.。]*",
    re.IGNORECASE,
)
_DAYS_OF_MISSES = 7


def history_answer(text: str, *, asked_at: datetime, now: datetime) -> str | None:
    """None unless the text asks what was finished or missed."""
    if not (question := read_question(text, asked_at)):
        return None
    period, is_about_misses = question
    return missed_answer(period, now) if is_about_misses else finished_answer(period, now)


def read_question(text: str, now: datetime) -> tuple[Period, bool] | None:
    """The days that it is about, and whether it asks for the misses."""
    today = timezone.localdate(now)
    try:
        period, rest = read_period(text, today=today)
    except InvalidInput:  # Such as a reminder's own dates.
        return None
    if _MISSES_QUESTION.fullmatch(rest.strip()):
        return period or Period(today - DAY * (_DAYS_OF_MISSES - 1), today), True
    return (period or Period(today, today), False) if _QUESTION.fullmatch(rest.strip()) else None


def missed_answer(period: Period, now: datetime) -> str:
    """The latest first. What is overdue counts too, since to the user it is as much missed."""
    found = history(since=instant(period.first) if period.first else None, until=instant(period.last + DAY), now=now)
    missed = [entry for entry in reversed(found.entries) if entry.outcome == Outcome.MISSED or entry.is_overdue(now)]
    heading = _("Missed, %(days)s:") if missed else _("Nothing is recorded as missed for %(days)s.")
    lines = [heading % {"days": _days_text(period)}]
    for entry in missed[:MOST_LISTED]:
        lines.append(f"⚠️ {when_text(entry.at)} {short(entry.title)} · {entry.label(now)}")
    if len(missed) > MOST_LISTED or found.is_truncated:
        lines.append(_("There is more in /history."))
    return "\n".join(lines)


def _days_text(period: Period) -> str:
    return " – ".join(dict.fromkeys(when_text(day) for day in (period.first, period.last) if day))


def finished_answer(period: Period, now: datetime) -> str:
    since, until = instant(period.first) if period.first else None, instant(period.last + DAY)
    found = history(since=since, until=until, now=now)
    texts = finished_texts(found.entries, since=since, until=until)
    heading = _("Finished, %(days)s:") if texts else _("Nothing is recorded as finished for %(days)s.")
    lines = [heading % {"days": _days_text(period)}, *texts[:MOST_LISTED]]
    if len(texts) > MOST_LISTED or found.is_truncated:
        lines.append(_("There is more in /history."))
    if missed := found.totals[Outcome.MISSED]:
        lines.append(_("⚠️ Missed: %(count)s. /history lists them.") % {"count": missed})
    return "\n".join(lines)


def finished_texts(entries: list[Entry], *, since: datetime | None, until: datetime) -> list[str]:
    """One for each title, in the order they were finished. The evening review uses the same words."""
    since = since or datetime.min.replace(tzinfo=UTC)
    finished = [(entry.done_at, entry) for entry in entries if entry.done_at and since <= entry.done_at < until]
    counts: dict[str, int] = {}
    for _done_at, entry in sorted(finished, key=lambda pair: pair[0]):
        text = f"☑️ {short(entry.title)}"
        # Yesterday's dose, ticked off this morning, must not pass for today's.
        if entry.key and not since <= instant(entry.at, current_user().zone) < until:
            text += f" ({when_text(entry.at)})"
        counts[text] = counts.get(text, 0) + 1
    return [text if count == 1 else f"{text} ×{count}" for text, count in counts.items()]
