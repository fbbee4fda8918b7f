"""Which reminders "snooze until 3" is about, when no model is there to judge."""

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.models import Receipt
from amaya_site.times import DAY
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders.selectors import bundle_deliveries, last_shown_delivery
from tasks_app.phrases import Reading


def reminders_put_off(incoming: Incoming, reading: Reading) -> list[ScheduleItem]:
    """In a reply to a reminder, a time alone is enough. Empty if the words are about something else."""
    is_bare_time = bool(
        reading.at and not reading.rest and not reading.recurrence_rule and reading.at != incoming.sent_at
    )
    is_unclear_time = bool(reading.declined and not reading.passed and not reading.intent)
    if incoming.reply_to_id:
        is_meant = reading.puts_off or is_bare_time or is_unclear_time
        deliveries = reminders_replied_to(incoming) if is_meant else []
    else:
        deliveries = _just_shown(incoming) if reading.puts_off else []
    return [delivery.item for delivery in deliveries]


def _just_shown(incoming: Incoming) -> list[Delivery]:
    """After a later receipt, "move it" may as well mean what that receipt shows."""
    latest = last_shown_delivery()
    if not (latest and latest.sent_at_utc) or incoming.sent_at - latest.sent_at_utc > DAY:
        return []
    if Receipt.objects.filter(created_at_utc__gt=latest.sent_at_utc).exists():
        return []
    return bundle_deliveries(latest.bundle_id)
