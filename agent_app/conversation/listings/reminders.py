"""Pending reminders, each with a Cancel button."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import repeat_text
from agent_app.conversation.listings.paging import paginate
from amaya_site.text import shorten, when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.rings.pending import pending_reminders
from schedule_app.states import Status
from tasks_app.series import isolated


def reminders_listing(page_number: str, now: datetime, *, only: str = "") -> Outgoing:
    """A listing that is narrowed to some words has one page."""
    pending = [one for one in pending_reminders(now) if only.casefold() in one.title.casefold()]
    page, arrows = paginate(pending, page_number, button="reminders")
    if only and not page:
        return Outgoing.plain(_("No pending reminder has “%(words)s” in it.") % {"words": shorten(only, 40)})
    if not page:
        return Outgoing.plain(_("No reminders are pending."))
    lines, rows = [bold(_("Pending reminders: %(count)s") % {"count": page.paginator.count})], []
    for number, one in enumerate(page, page.start_index()):
        facts = [when_text(one.at)]
        if one.status != Status.PENDING:
            facts.append(str(Status(one.status).label))
        if one.task and one.task.is_series:
            with isolated(one.task):
                facts.append(f"🔁 {repeat_text(one.task)}")
        lines.append(f"{number}. {bold(shorten(one.title, 150))}\n    {escape(' · '.join(facts))}")
        label = _("Cancel %(number)s. %(title)s") % {"number": number, "title": shorten(one.title, 20)}
        target = f"cancel:{one.item.pk}" if one.item else f"cancel_ring:{one.task.pk}:{int(one.at.timestamp())}"
        rows.append([Button(label, f"{target}:{page.number}")])
    return Outgoing("\n".join(lines), rows if only else [*rows, arrows])
