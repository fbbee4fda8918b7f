"""What a reminder looks like in a chat and in an email."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from amaya_site.text import render_text, shorten, when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.models import Answer, Channel, Delivery, Ending, ScheduleItem
from schedule_app.reminders.links import acknowledgment_url
from schedule_app.states import Status
from tasks_app.models import TaskKind, TaskStatus

LATE_AFTER_SECONDS = 10
_MOST_DONE_BUTTONS = 8


def can_be_answered(delivery: Delivery) -> bool:
    return delivery.round == delivery.item.round and delivery.item.wants_answer


def bundle_message(deliveries: Sequence[Delivery]) -> Outgoing:
    """One reminder, or a digest of several, as things stand now."""
    first = deliveries[0]
    lines = (
        _single(first) if len(deliveries) == 1 else [bold(_digest_heading(deliveries)), *map(digest_line, deliveries)]
    )
    if not any(map(can_be_answered, deliveries)):
        return Outgoing("\n".join(lines))
    return Outgoing("\n".join(lines), _buttons(deliveries))


def _buttons(deliveries: Sequence[Delivery]) -> list[list[Button]]:
    item = deliveries[0].item

    def button(label: str, answer: str) -> Button:
        return Button(label, f"answer:{deliveries[0].bundle_id}:{answer}")

    got_it, skip = button(_("✅ Got it"), "ack"), button(_("Skip"), "skip")
    snoozes = [button(_("Snooze 10 min"), "10"), button(_("Snooze 1 h"), "60"), button(_("Snooze to tomorrow"), "day")]
    if len(deliveries) > 1:
        owed = [one.item for one in deliveries if can_be_answered(one) and one.item.is_ring and not one.item.is_notice]
        each = [[_done(one, _("☑️ Done: %(title)s") % {"title": shorten(one.title, 20)})] for one in owed]
        return [*each[:_MOST_DONE_BUTTONS], [got_it, skip], snoozes]
    if item.is_notice:
        is_deadline = bool(item.task and item.task.kind == TaskKind.DUE)
        return [[got_it, *[_done(item, _("Finished already"))] * is_deadline], snoozes]
    if item.is_ring:
        label = _("💊 Taken") if item.task and item.task.is_medicine else _("☑️ Done")
        return [[_done(item, label)], snoozes, [skip]]
    if not item.task_id:
        return [[got_it, skip], snoozes]
    if item.is_block:
        more, later = Button(_("More time"), f"block_more:{item.pk}"), Button(_("➡️ Later"), f"block_later:{item.pk}")
        return [[_done(item, _("☑️ Done")), more, later], [got_it, Button(_("🏃 I'm running late"), "late")]]
    return [[_done(item, _("☑️ Done")), got_it, skip], snoozes]


def _done(item: ScheduleItem, label: str) -> Button:
    return Button(label, f"done:{item.pk}")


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
    if item.answer == Answer.SEEN:
        return [_("👀 Seen, but not yet marked as done.")]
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
    if item.ending == Ending.DONE or item.answer == Answer.DONE:
        return _("☑️ Done")
    if item.ending == Ending.SKIPPED:
        is_called_off = item.task and item.task.status == TaskStatus.CANCELLED
        return _("🚫 Cancelled") if is_called_off else _("⏭ Skipped this time")
    if item.ending == Ending.MOVED:
        return _("➡️ Its time has changed")
    if item.ending == Ending.MERGED:
        return _("🔁 The next one is due by then, so I will ring once, for that one.")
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
