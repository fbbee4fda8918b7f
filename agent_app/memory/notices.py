"""What Amaya says unasked enters the history, so that an answer to it makes sense."""

from datetime import datetime
from typing import Any

from agent_app.llm.untrusted import defused
from agent_app.models import ConversationMessage, Turn
from amaya_site.accounts.scope import user_transaction
from schedule_app.reminders.selectors import bundle_deliveries


@user_transaction
def notice_record(text: str, *, now: datetime) -> None:
    turn = Turn.objects.create(started_at_utc=now, finished_at_utc=now)
    turn.messages.create(role=ConversationMessage.Role.ASSISTANT, content=defused(text), at_utc=now)


def note_reminder(*, text: str, bundle_id: str, now: datetime, **_: Any) -> None:
    deliveries = bundle_deliveries(bundle_id)
    if any(not delivery.step for delivery in deliveries):  # Repeats would only push real talk out of the prompt.
        ids = ", ".join(delivery.item_id for delivery in deliveries)
        notice_record(f"{text}\n(sent by the scheduler; schedule_item_id={ids})", now=now)
