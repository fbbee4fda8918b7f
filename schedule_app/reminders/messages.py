"""What a reminder looks like in a chat and in an email."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from amaya_site.text import render_text, shorten, when_text, with_near_days
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.models import Answer, Channel, Delivery, Ending, ScheduleItem
from schedule_app.reminders.links import acknowledgment_url
from schedule_app.rings.derive import DEFAULT_NAMES
from schedule_app.states import Status
from tasks_app.models import TaskKind, TaskStatus

LATE_AFTER_SECONDS = 10
_MOST_DONE_BUTTONS = 20


def can_be_answered(delivery: Delivery) -> bool:
    return delivery.round == delivery.item.round and delivery.item.wants_answer


def is_for_the_day(item: ScheduleItem) -> bool:
    """Whether it is the default ring of a task with a date and no time. Those that ring together share a message."""
    task = item.task
    if not (task and item.is_ring) or item.snoozed_until_utc or task.is_medicine or task.is_reminder_only:
        return False
    return not isinstance(task.anchor, datetime) and item.source_key.rpartition("|")[2] in DEFAULT_NAMES


def bundle_message(deliveries: Sequence[Delivery], *, menu: str = "") -> Outgoing:
    """One reminder, or a digest of several, as things stand now. `menu` names the buttons that the user has opened."""
    first = deliveries[0]
    lines = (
        _single(first) if len(deliveries) == 1 else [bold(_digest_heading(deliveries)), *map(digest_line, deliveries)]
    )
    html = with_near_days("\n".join(lines), first_shown=first.sent_at_utc)
    if not any(map(can_be_answered, deliveries)):
        return Outgoing(html)
    if opened := _menu(deliveries, menu):
        return Outgoing(html, [*opened, [_opener(first, _("◀ Back"), "")]])
    return Outgoing(html, _buttons(deliveries))


def _buttons(deliveries: Sequence[Delivery]) -> list[list[Button]]:
    """At most four. The rest are in menus."""
    first, item = deliveries[0], deliveries[0].item
    got_it, skip = _answer(first, _("✅ Got it"), "ack"), _answer(first, _("Skip"), "skip")
    snooze = _opener(first, _("💤 Snooze…"), "snooze")
    if len(deliveries) > 1:
        done = [_opener(first, _("☑️ Done…"), "done")] if _menu(deliveries, "done") else []
        return [[*done, got_it], [snooze, skip]]
    if item.is_notice:
        is_deadline = bool(item.task and item.task.kind == TaskKind.DUE)
        return [[got_it, *[_done(item, _("Finished already"))] * is_deadline], [snooze]]
    if item.is_ring:
        label = _("💊 Taken") if item.task and item.task.is_medicine else _("☑️ Done")
        return [[_done(item, label)], [snooze, skip]]
    if not item.task_id:
        return [[got_it], [snooze, skip]]
    if item.is_block:
        return [[_done(item, _("☑️ Done")), got_it], [_opener(first, _("🕒 Change the plan…"), "plan")]]
    return [[_done(item, _("☑️ Done")), got_it], [snooze, skip]]


def _menu(deliveries: Sequence[Delivery], name: str) -> list[list[Button]]:
    first, item = deliveries[0], deliveries[0].item
    if name == "snooze":
        labels = {"10": _("Snooze 10 min"), "60": _("Snooze 1 h"), "day": _("Snooze to tomorrow")}
        return [[_answer(first, label, choice)] for choice, label in labels.items()]
    if name == "done":
        owed = [one.item for one in deliveries if can_be_answered(one) and one.item.is_ring and not one.item.is_notice]
        label = _("☑️ Done: %(title)s")
        return [[_done(one, label % {"title": shorten(one.title, 20)})] for one in owed[:_MOST_DONE_BUTTONS]]
    if name == "plan":
        more, later = Button(_("More time"), f"block_more:{item.pk}"), Button(_("➡️ Later"), f"block_later:{item.pk}")
        return [[more, later], [Button(_("🏃 I'm running late"), "late")]]
    return []


def _opener(delivery: Delivery, label: str, menu: str) -> Button:
    return Button(label, f"menu:{delivery.bundle_id}:{menu}")


def _answer(delivery: Delivery, label: str, choice: str) -> Button:
    return Button(label, f"answer:{delivery.bundle_id}:{choice}")


def _done(item: ScheduleItem, label: str) -> Button:
    return Button(label, f"done:{item.pk}")


def _single(delivery: Delivery) -> list[str]:
    item = delivery.item
    if outcome := outcome_text(delivery):
        return [f"⏰ {bold(item.title)}", escape(outcome)]
    when = when_text(item.due_at)
    if when in item.detail:  # It rings at the very time that is due.
        when = ""
    lines = [f"⏰ {bold(item.title)}", escape(when), escape(item.detail), escape(item.wording)]
    return [*filter(None, lines), *map(italic, _notes(delivery))]


def digest_line(delivery: Delivery) -> str:
    item = delivery.item
    if is_for_the_day(item) and not item.was_missed:
        parts = [bold(item.title), escape(outcome_text(delivery) or item.detail)]
    else:
        parts = [escape(outcome_text(delivery) or when_text(item.due_at)), bold(item.title)]
        if item.task and (item.task.is_medicine or item.task.taper) and not outcome_text(delivery):
            parts.append(escape(item.detail))  # It names the dose, and says if it is the last.
    parts.append(escape(_missed_repeats(item)))
    return "• " + " ".join(filter(None, parts))


def _digest_heading(deliveries: Sequence[Delivery]) -> str:
    if not any(delivery.item.was_missed for delivery in deliveries):
        again = _("⏰ %(count)s tasks are still unanswered")
        return (again if deliveries[0].step else _("⏰ %(count)s tasks for the day")) % {"count": len(deliveries)}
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
