"""The no-model path beside a model: ahead of it for what is certain, and after it for what it left undone."""

import re
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agent_app.conversation.cancellation import require
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.change_phrases import is_question
from agent_app.conversation.offline.contacts import read_contact_clause
from agent_app.conversation.offline.courses import mentions_medicine, routine_as_asked
from agent_app.conversation.offline.follow_ups import marks_a_medicine
from agent_app.conversation.offline.pauses import silence_as_asked
from agent_app.conversation.offline.plain_requests import is_certain, is_order
from agent_app.conversation.offline.requests import answer_without_model
from agent_app.conversation.offline.tracking import tracking_answer
from agent_app.conversation.offline.travel import tells_of_travel, zone_arrived_in
from agent_app.conversation.turn_store import turn_messages, unstopped
from agent_app.llm import gateway
from agent_app.llm.untrusted import defused
from agent_app.models import Receipt, Turn
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_atomic, user_database
from amaya_site.accounts.services import atomic_with_settings
from amaya_site.errors import AmayaError
from amaya_site.events.services import event_record
from amaya_site.prepared import prepared
from schedule_app.channels.markup import plain_text
from schedule_app.models import OutboxMessage
from schedule_app.routines.grid import routines
from tasks_app.models import Task
from tasks_app.occurrence_queries import IS_SERIES

SERVED_ALONE = "served_without_model"
# "Take it twice a day" and 一天两次，吃十天. "I take it twice a day" may be mere talk.
_PRESCRIPTION = re.compile(r"take\b.*\b(?:a day|daily|every|for \d)|(?!我).*[一每][天日].{0,8}次", re.IGNORECASE)
_ABOUT_THE_CLOCK = re.compile(r"zone|clock|local time|remind|\[\[|时区|当地时间|提醒", re.IGNORECASE)


class _NotServed(Exception):
    """Rolls back whatever the no-model path did."""


class StandIn:
    def __init__(self, turn: Turn, messages: Sequence[Incoming]) -> None:
        self.turn, self.messages = turn, messages
        self.shown = ""  # A list or a question that it answered with, for the model's history.

    def goes_first(self) -> bool:
        if not (settings.PLAIN_REQUESTS_FIRST and gateway.model_is_configured()):
            return False
        is_untouched = len(turn_messages(self.turn.pk)) == 1  # After a crash, the model may have begun.
        return is_untouched and len(self.messages) == 1 and is_certain(self.messages[0])

    def has_order(self) -> bool:
        return all(is_order(one) or _states_a_change(one) or self._changes_a_routine(one) for one in self.messages)

    def is_small_talk(self, question: str) -> bool:
        """Whether the model met an arrival with "How was the flight?", which leaves reminders on the wrong clock."""
        return all(zone_arrived_in(one.text) for one in self.messages) and not _ABOUT_THE_CLOCK.search(question)

    def _changes_a_routine(self, incoming: Incoming) -> bool:
        """Whether the words log, count or pause one that exists. "I run 3 times a week" may be mere talk."""
        if is_question(incoming.text) or not (_any_series() or _any_routine()):
            return False
        action, readers = Action(timezone.now()), (tracking_answer, silence_as_asked, routine_as_asked)
        with suppress(AmayaError), user_atomic():
            receipts, tasks = Receipt.objects.count(), Task.objects.count()
            is_read = any(reader(action, incoming) not in (None, False) for reader in readers)
            is_changed = is_read and Receipt.objects.count() > receipts and Task.objects.count() == tasks
            user_database().set_rollback(True)  # It was only a trial.
            return is_changed
        return False

    def serve(self, *, must_write: bool) -> bool:
        """All or nothing. With a file or a forwarded message in view, the words alone are not the request."""
        if any(one.shows_something for one in self.messages):
            return False
        receipts = Receipt.objects.filter(sheet=self.turn.pk)
        with suppress(_NotServed), atomic_with_settings():
            require(unstopped(self.turn))
            written, action = receipts.count(), Action(timezone.now(), sheet=self.turn.pk)
            latest = OutboxMessage.objects.order_by("pk").last()
            if any(answer_without_model(action, incoming) for incoming in self.messages):
                raise _NotServed
            if receipts.count() == written:
                if must_write:
                    raise _NotServed
                self.shown = _posted_since(latest)
            event_record(SERVED_ALONE, at=action.now, subject_id=self.turn.pk)
            return True
        return False


def _states_a_change(incoming: Incoming) -> bool:
    """A trip, a medicine or a trusted contact, which is seldom put as an order."""
    text = incoming.text
    return not is_question(text) and (
        tells_of_travel(text, asked_at=incoming.sent_at)
        or marks_a_medicine(incoming)
        or bool(_PRESCRIPTION.match(text) and mentions_medicine(text))
        or bool(read_contact_clause(text))
    )


@prepared
def _any_series() -> QuerySet[Task, str]:
    """Most routines are series, and those have an index."""
    return Task.objects.filter(IS_SERIES).order_by().values_list("pk", flat=True)[:1]


@prepared
def _any_routine() -> QuerySet[Task, str]:
    return routines().order_by().values_list("pk", flat=True)[:1]


def _posted_since(latest: OutboxMessage | None) -> str:
    posted = OutboxMessage.objects.filter(pk__gt=latest.pk) if latest else OutboxMessage.objects.all()
    return defused("\n".join(plain_text(message.content.get("html", "")) for message in posted.order_by("pk")))
