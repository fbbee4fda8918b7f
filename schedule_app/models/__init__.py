"""Schedule items and their deliveries, the outbox, contacts, proposed plans, and the reconciler's cursors."""

from schedule_app.models.channels import ChannelState
from schedule_app.models.contacts import Contact, ContactMessage
from schedule_app.models.cursor import RingCursor
from schedule_app.models.outbox import OutboxMessage
from schedule_app.models.proposal import Proposal
from schedule_app.models.reminders import (
    CHATS,
    Answer,
    Channel,
    Delivery,
    Ending,
    Origin,
    ScheduleItem,
    channel_choices,
)
