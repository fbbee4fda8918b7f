"""Typed answers that put off a reminder which has just come."""

import re
from datetime import timedelta

from django.utils.translation import gettext as _

from agent_app.actions import reminders
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.creating import read_request, reminder_instant
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
from amaya_site.text import sentences
from amaya_site.times import DAY
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders.selectors import bundle_deliveries, last_shown_delivery, reminder_get
from tasks_app.phrases import Reading

_JUST_RUNG = timedelta(hours=1)
# Not "wait a minute" or 等一下, which name no length.
_WAIT = re.compile(
    r"(?:请?[先再稍]?等我?个?|再给我)(?P<zh>[\d一二两三四五六七八九十半]+ ?个?半?(?:分钟|刻钟|小时|钟头))吧?|"
    r"(?:wait(?: for)?|give me|(?=\w+ more ))(?: another)? ?(?!a min)(?P<n>\w+|half an)(?: more)? "
    r"(?P<unit>min(?:ute)?s?|hours?)(?:,? please)?",
    re.IGNORECASE,
)


def read_snooze(incoming: Incoming) -> Reading:
    """As `read_request`, but just after a ring 等20分钟 and "wait 20 minutes" put it off. Otherwise they are talk."""
    text = incoming.text
    if (wait := _WAIT.fullmatch(text.strip(" .。!！"))) and (incoming.reply_to_id or _just_shown(incoming, _JUST_RUNG)):
        text = f"推迟{wait['zh']}" if wait["zh"] else f"snooze for {wait['n']} {wait['unit']}"
    return read_request(text, incoming.sent_at)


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


@user_transaction
def snooze(action: Action, items: list[ScheduleItem], reading: Reading) -> None:
    if reading.declined or reading.recurrence_rule:
        example = _("I have not moved anything. Reply to the reminder with one time, such as “snooze until 3pm”.")
        raise InvalidInput(sentences(reading.declined, example))
    # A snooze that ran out during downtime is due at once.
    until = max(reminder_instant(reading.at, action.now), action.now) if reading.at else None
    for item in items:
        reminders.snooze(action, reminder_get(item.pk), until=until)


def _just_shown(incoming: Incoming, within: timedelta = DAY) -> list[Delivery]:
    """After a later receipt, "move it" may as well mean what that receipt shows."""
    latest = last_shown_delivery()
    if not (latest and latest.sent_at_utc) or incoming.sent_at - latest.sent_at_utc > within:
        return []
    if Receipt.objects.filter(created_at_utc__gt=latest.sent_at_utc).exists():
        return []
    return bundle_deliveries(latest.bundle_id)
