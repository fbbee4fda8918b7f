"""Works through the current user's inbox."""

import logging

from django.db import DatabaseError
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.bot.batches import next_batch
from agent_app.bot.inbox import Lane, inbox_waiting
from agent_app.bot.quick_lane import handle_quick
from agent_app.conversation.turn import take_turn
from agent_app.conversation.turn_store import entries_abandon
from agent_app.models import InboxEntry
from agent_app.models.conversation import TURN_FINISHED
from amaya_site.accounts.scope import current_user, user_scope, user_transaction
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.wakeups import wake
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import escape

logger = logging.getLogger(__name__)


def drain(channel: str, lane: Lane, *, sweep_follows: bool = False) -> None:
    """Handles what waits in one lane, in order. After a `DatabaseError`, the rest still waits.

    Scheduling the jobs that follow a turn costs a quarter of the turn, so it is left to the sweep where one runs.
    """
    user = current_user()
    # The lock is shared by channels, so a user's turns never overlap even with a terminal open beside Telegram.
    with file_lock(lease_path(lane, user.pk)):
        while entries := next_batch(channel) if lane == Lane.TURN else list(inbox_waiting(channel, lane)[:1]):
            user.refresh_from_db()
            with user_scope(user, actor="bot"), outbox.replying_on(channel):
                if lane == Lane.QUICK or entries[0].content["press"]:
                    handle_quick(entries[0])
                else:
                    _take_turn_safely(entries)
        if lane == Lane.TURN and not sweep_follows:
            wake(TURN_FINISHED)


def _take_turn_safely(entries: list[InboxEntry]) -> None:
    try:
        take_turn(entries)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The turn for %s failed", entries[0].external_id)
        _give_up(entries)


@user_transaction
def _give_up(entries: list[InboxEntry]) -> None:
    failed = InboxEntry.objects.filter(pk__in=[entry.pk for entry in entries])
    if entries_abandon(failed, reason="A fault in Amaya ended this turn.", now=timezone.now()):
        outbox.post(Outgoing(escape(_("Something went wrong on my side. Only what has a receipt was done."))))
