"""What a reminder looks like in a chat and in an email."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from amaya_site.text import render_text, shorten, when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.models import Answer, Channel, Delivery, Origin, ScheduleItem
from schedule_app.reminders.links import acknowledgment_url
from schedule_app.states import OPEN, Status

LATE_AFTER_SECONDS = 10


def can_be_answered(delivery: Delivery) -> bool:
    item = delivery.item
    given_up = item.acknowledgment_status == Status.IGNORED and not item.answer
    return delivery.round == item.round and (item.acknowledgment_status in OPEN or given_up)


def bundle_message(deliveries: Sequence[Delivery]) -> Outgoing:
    """One reminder, or a digest of several, as things stand now."""
    first = deliveries[0]
    lines = (
        _single(first) if len(deliveries) == 1 else [bold(_digest_heading(deliveries)), *map(digest_line, deliveries)]
    )
    if not any(map(can_be_answered, deliveries)):
        return Outgoing("\n".join(lines))

    def button(label: str, answer: str) -> Button:
        return Button(label, f"answer:{first.bundle_id}:{answer}")

    main_row = [button(_("✅ Got it"), "ack"), button(_("Skip"), "skip")]
    if len(deliveries) == 1 and first.item.task_id:
        main_row.insert(1, Button(_("☑️ Done"), f"done:{first.item.pk}"))
    snoozes = [button(_("Snooze 10 min"), "10"), button(_("Snooze 1 h"), "60"), button(_("Snooze to tomorrow"), "day")]
    is_plan_block = len(deliveries) == 1 and first.item.origin == Origin.PLAN
    replan = [[Button(_("🏃 I'm running late"), "late")]] if is_plan_block else []
    return Outgoing("\n".join(lines), [main_row, snoozes, *replan])


def _single(delivery: Delivery) -> list[str]:
    item = delivery.item
    if outcome := outcome_text(delivery):
        return [f"⏰ {bold(item.title)}", escape(outcome)]
    lines = [f"⏰ {bold(item.title)}", escape(when_text(item.due_at)), escape(item.detail), escape(item.wording)]
    return [*filter(None, lines), *map(italic, _notes(delivery))]


def digest_line(delivery: Delivery) -> str:
    item = delivery.item
    parts = [escape(outcome_text(delivery) or when_text(item.due_at)), bold(item.title), escape(_missed_repeats(item))]
    return "• " + " ".join(filter(None, parts))


def _digest_heading(deliveries: Sequence[Delivery]) -> str:
    if all(delivery.step for delivery in deliveries):
        return _("⏰ %(count)s late reminders are still unanswered") % {"count": len(deliveries)}
    return _("⏰ %(count)s reminders are late. They were due at these times") % {"count": len(deliveries)}


def _notes(delivery: Delivery) -> list[str]:
    item, notes = delivery.item, []
    is_first_sight = delivery.step and delivery.channel == Channel.TERMINAL and not _was_shown_before(delivery)
    if delivery.step and not is_first_sight:
        notes.append(_("Reminding you again: no answer yet."))
    elif is_first_sight or item.was_missed or (delivery.late_by_seconds or 0) > LATE_AFTER_SECONDS:
        notes.append(_("Late: this was due %(when)s.") % {"when": when_text(item.due_at)})
    return [*notes, _missed_repeats(item)] if item.missed_repeats else notes


def _was_shown_before(delivery: Delivery) -> bool:
    earlier = delivery.item.deliveries.filter(round=delivery.round, channel=delivery.channel)
    return earlier.filter(state=Delivery.State.SENT).exists()


def _missed_repeats(item: ScheduleItem) -> str:
    count = item.missed_repeats
    text = ngettext("%(count)s earlier repeat was missed.", "%(count)s earlier repeats were missed.", count)
    return text % {"count": count} if count else ""


def outcome_text(delivery: Delivery) -> str:
    """How the message's round ended. Empty while it can still be answered."""
    item = delivery.item
    if can_be_answered(delivery):
        return ""
    if item.acknowledgment_status == Status.CANCELLED:
        return _("🚫 Cancelled")
    if item.answer == Answer.ACKNOWLEDGE:
        return _("✅ Acknowledged")
    if item.answer == Answer.SKIP:
        return _("⏭ Skipped this time")
    if item.snoozed_until_utc:
        return _("💤 Snoozed until %(when)s") % {"when": when_text(item.due_at)}
    return _("➡️ Moved to %(when)s") % {"when": when_text(item.due_at)}


def bundle_email(deliveries: Sequence[Delivery]) -> tuple[str, str]:
    """The subject and body. The subject never varies between repeats, or mail programs would split the thread."""
    titles = ", ".join(delivery.item.title for delivery in deliveries)
    entries = [{"item": d.item, "when": when_text(d.item.due_at), "notes": _notes(d)} for d in deliveries]
    body = render_text("emails/reminder.txt", entries=entries, link=acknowledgment_url(deliveries[0].bundle_id))
    return _("Reminder: %(title)s") % {"title": shorten(titles, 500)}, body
