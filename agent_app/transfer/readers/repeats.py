"""Fits another program's repeat rule to a task."""

import re
from datetime import tzinfo

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry
from agent_app.transfer.report import Report
from amaya_site.errors import InvalidInput
from amaya_site.times import When, wall_clock
from tasks_app.models import COMPLETION_RULE
from tasks_app.recurrence import calendar_rule, expand, first_occurrence, parse_rule
from tasks_app.recurrence.rules import MAX_COUNT

_COUNT = re.compile(r"COUNT=(-?\d+)", re.IGNORECASE)


def after_completion(rule: str) -> str:
    """A rule with fixed days, such as every Monday, keeps them."""
    try:
        return parse_rule(f"{rule};{COMPLETION_RULE}").text
    except InvalidInput:
        return rule


def note_if_fixed(rule: str, where: str, report: Report) -> None:
    """For a rule that its source counts from completion."""
    if _COUNT.search(rule):
        report.note(where, _("It repeats a number of times, so it keeps to the calendar and not to when it is done."))
    elif COMPLETION_RULE not in rule:
        report.note(where, _("It names days, so it repeats by the calendar and not from when it is done."))


def repeat_from(entry: Entry, text: str, *, first: When, zone: tzinfo, report: Report, as_is: bool = False) -> None:
    """As in RFC 5545, `first` is an occurrence even if the rule would not pick it. `as_is` is for Amaya's own rules.

    With a rule that cannot be followed, the entry keeps its first occurrence, and the rule goes into its notes.
    """
    try:
        # Some programs write "for ever" as a count of 0, -1 or a huge number.
        text = _COUNT.sub(lambda found: found[0] if 0 < int(found[1][:9]) <= MAX_COUNT else "", text)
        text = parse_rule(text).text if as_is else calendar_rule(text, start=wall_clock(first, zone))
        rule = parse_rule(text)
        if rule.until is None or rule.is_within_a_day:
            first_occurrence(rule, first, zone=zone)
    except InvalidInput as error:
        entry.fields["content"] = f"{entry.fields['content']}\n\nRRULE:{text}".strip()
        report.note(entry.where, _("It was imported without its repeats. %(cause)s") % {"cause": error})
        return
    picked = next(expand(rule, first, zone=zone), None)
    if picked and wall_clock(picked, zone) == wall_clock(first, zone):
        entry.fields["recurrence_rule"] = text
    elif picked and rule.count != 1:
        entry.fields["recurrence_rule"] = _COUNT.sub(lambda found: f"COUNT={int(found[1]) - 1}", text)
        entry.fields["extra_dates"] = [first, *entry.fields["extra_dates"]]
