"""What a reminder looks like on the channels beside the chat."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from amaya_site.text import one_line, shorten
from schedule_app.channels.markup import plain_text
from schedule_app.channels.sender import Link, Note, Sender
from schedule_app.models import Channel, Delivery
from schedule_app.reminders.links import acknowledgment_url, action_url
from schedule_app.reminders.messages import bundle_email, bundle_message

_TELEGRAM_FAILS = Q(channel=Channel.TELEGRAM, sent_at_utc=None) & ~Q(last_error="")


def bundle_note(bundle: Sequence[Delivery], sender: Sender) -> Note:
    first = bundle[0]
    sent = first.item.deliveries.filter(channel=sender.name, state=Delivery.State.SENT)
    subject, letter = bundle_email(bundle)
    heading, _newline, rest = plain_text(bundle_message(bundle).html).partition("\n")
    if first.item.deliveries.filter(_TELEGRAM_FAILS, round=first.round, step=first.step).exists():
        warning = _("⚠️ I cannot reach you on Telegram. Check that you have not blocked me.")
        rest, letter = f"{rest}\n{warning}", f"{letter}\n\n{warning}"
    return Note(
        title=shorten(one_line(subject), sender.max_title_chars),
        body=shorten(rest if len(bundle) == 1 else f"{heading}\n{rest}", sender.max_body_chars),
        priority=first.item.priority,
        key=first.bundle_id,
        thread_key=(sent.order_by("pk").first() or first).bundle_id,
        letter=letter,
        page=acknowledgment_url(first.bundle_id),
        actions=_actions(bundle),
        tag=first.pk,  # The key would not do: a digest gets a new one when it is tried again with other reminders.
    )


def _actions(bundle: Sequence[Delivery]) -> list[Link]:
    """One tap must not call a whole digest done, nor a thing that is only being announced."""
    can_be_done = len(bundle) == 1 and not bundle[0].item.is_notice
    labels = {"done": _("☑️ Done")} if can_be_done else {"ack": _("✅ Got it")}
    labels |= {"10": _("Snooze 10 min")}
    return [Link(label, url) for choice, label in labels.items() if (url := action_url(bundle[0].bundle_id, choice))]
