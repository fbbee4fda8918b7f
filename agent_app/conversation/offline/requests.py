"""The conversation when no model answers. Each reader in turn may take the message, and the first to do so answers."""

import re
from collections.abc import Callable
from dataclasses import replace

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import tasks
from agent_app.actions.receipts import receipt_undo
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.adding import add_as_asked, add_lines
from agent_app.conversation.offline.change_matching import change_as_asked, wish_understood
from agent_app.conversation.offline.clauses import separate_requests
from agent_app.conversation.offline.contacts import ContactClause, read_contact_clause, task_meant
from agent_app.conversation.offline.courses import routine_as_asked
from agent_app.conversation.offline.creating import (
    event_with_notice,
    read_request,
    remind,
    several_reminders,
    task_from_reading,
)
from agent_app.conversation.offline.earlier_messages import receipts_before_edit
from agent_app.conversation.offline.finishing import (
    finish_rung,
    is_one_of_several,
    last_unanswered,
    rang_with,
    says_all,
    says_done,
    which_are_done,
)
from agent_app.conversation.offline.follow_ups import (
    about_the_last,
    as_well_or_instead,
    medicine_marked,
    task_just_done,
)
from agent_app.conversation.offline.history import history_answer
from agent_app.conversation.offline.pauses import silence_as_asked
from agent_app.conversation.offline.planning import plan_as_asked
from agent_app.conversation.offline.questions import answer_to_question, offer_to_add, offer_to_move
from agent_app.conversation.offline.showing import listing_asked_for
from agent_app.conversation.offline.snoozing import read_snooze, reminders_put_off, snooze
from agent_app.conversation.offline.subjects import receipts_replied_to
from agent_app.conversation.offline.tracking import tracking_answer
from agent_app.conversation.offline.travel import arrange_travel
from agent_app.llm import gateway
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.accounts.services import atomic_with_settings
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import sentences
from schedule_app import outbox
from tasks_app.phrases import read_time

# Returns the reply; True when a receipt or a message of its own says it all; or False or None to pass.
Reader = Callable[[Action, Incoming], str | bool | None]

# Left beside a time, these show a change that was not understood, which must not become a new event.
_HALF_A_CHANGE = re.compile(
    r"\b(?:instead|reschedul\w+|postponed?|cancell?ed|moved|might|maybe)\b|^(?:it|that|this)(?:'s| is)?(?: due)?$|"
    r"[改换挪移调整][到成为至]|推迟|延期|取消|可能|也许|^(?:截止|到期|更好|不行|可以|就行|也行)了?$",
    re.IGNORECASE,
)


def answer_without_model(action: Action, incoming: Incoming) -> str:
    """Returns the reply, which is empty when a receipt says it all. A request is served whole or not at all."""
    earlier = receipts_before_edit(incoming)
    try:
        with atomic_with_settings():
            for receipt in earlier:
                receipt_undo(receipt=receipt, now=action.now)
            written = Receipt.objects.count() if earlier else 0
            reply = _dispatch(action, incoming)
            if earlier and Receipt.objects.count() == written:
                raise InvalidInput("")
            return reply
    except AmayaError as error:
        return sentences(earlier and _("I could not follow that edit, so what I did before it stands."), str(error))


def _dispatch(action: Action, incoming: Incoming) -> str:
    for reader in _READERS:
        answer = reader(action, incoming)
        if isinstance(answer, str):
            return answer
        if answer:
            return ""
    return _no_model_reply()


def _history(action: Action, incoming: Incoming) -> str | None:
    return history_answer(incoming.text, asked_at=incoming.sent_at, now=action.now)


def _several_requests(action: Action, incoming: Incoming) -> bool:
    parts = separate_requests(incoming)
    for part in parts:
        if refusal := _dispatch(action, part):
            raise InvalidInput(refusal)
    return bool(parts)


def _lines(action: Action, incoming: Incoming) -> bool:
    return add_lines(action, incoming.text, asked_at=incoming.sent_at)


def _done(action: Action, incoming: Incoming) -> bool:
    if not says_done(incoming.text):
        return False
    if incoming.reply_to_id and receipts_replied_to(incoming).exists():
        return change_as_asked(action, replace(incoming, text="/done"))
    if (task := task_just_done(incoming)) and not last_unanswered(incoming.text, action.now):
        tasks.finish(action, task, "")
        return True
    _finish_last(action, incoming.text)
    return True


def _travel(action: Action, incoming: Incoming) -> bool:
    return arrange_travel(action, incoming.text, asked_at=incoming.sent_at)


def _contacts(action: Action, incoming: Incoming) -> bool:
    if clause := read_contact_clause(incoming.text):
        _tell_contacts(action, incoming, clause)
    return bool(clause)


def _snooze(action: Action, incoming: Incoming) -> bool:
    reading = read_snooze(incoming)
    if items := reminders_put_off(incoming, reading):
        snooze(action, items, reading)
    return bool(items)


def _new_event_with_notice(action: Action, incoming: Incoming) -> bool:
    found = wish_understood(incoming)
    return bool(found and not found[1].subjects) and event_with_notice(action, incoming.text, incoming.sent_at)


def _add(action: Action, incoming: Incoming) -> bool:
    return add_as_asked(action, incoming.text, asked_at=incoming.sent_at)


def _timed(action: Action, incoming: Incoming) -> str | bool:
    reading, asked_at = read_request(incoming.text, incoming.sent_at), incoming.sent_at
    if several := several_reminders(incoming.text, asked_at):
        for one in several:
            remind(action, one, asked_at=asked_at)
    elif reading.intent != "reminder" and not reading.puts_off and _HALF_A_CHANGE.search(reading.rest):
        return False
    elif reading.intent == "reminder" or (reading.intent == "errand" and not reading.puts_off):
        remind(action, reading, asked_at=asked_at)
    elif reading.puts_off:
        return _("I have not moved anything. Reply to the reminder that you want to put off.")
    elif reading.intent:
        task_from_reading(action, reading, asked_at=asked_at)
    else:
        return False
    return True


@user_transaction
def _tell_contacts(action: Action, incoming: Incoming, clause: ContactClause) -> None:
    """Even a single reminder becomes a task, since only a task can be confirmed as done."""
    if not clause.rest:
        tasks.update(action, task_meant(incoming), {"tell_contacts_after_minutes": clause.minutes})
        return
    reading = read_time(clause.rest, now=timezone.localtime(incoming.sent_at))
    if reading.intent == "errand" or not reading.intent:
        reading = replace(reading, intent="reminder")
    task_from_reading(action, reading, asked_at=incoming.sent_at, tell_contacts_after_minutes=clause.minutes)


@user_transaction
def _finish_last(action: Action, text: str) -> None:
    if (item := last_unanswered(text, action.now)) is None:
        raise InvalidInput(_("No reminder is waiting for an answer, so I changed nothing. /tasks has Done buttons."))
    meant = rang_with(item, by=action.now, now=action.now) if is_one_of_several(item, action.now) else [item]
    if len(meant) > 1 and not says_all(text):
        outbox.post(which_are_done(meant, asked_at=action.now))
        return
    for one in meant:
        finish_rung(action, one)


def _no_model_reply() -> str:
    cause = (
        _("I cannot reach my language model just now.")
        if gateway.model_is_configured()
        else _("No language model is set up.")
    )
    still = _(
        "I can still set reminders, such as “remind me in 20 minutes to check the oven”, and /help lists the commands."
    )
    return sentences(_("I did not follow that, so I changed nothing."), cause, still)


# The particular before the general: "stop asking" is no deletion, and "move the dentist to 4pm" no new event.
_READERS: tuple[Reader, ...] = (
    _history,
    _several_requests,
    _lines,
    _done,
    medicine_marked,
    tracking_answer,
    _travel,
    plan_as_asked,
    _contacts,
    silence_as_asked,
    routine_as_asked,
    _snooze,
    answer_to_question,
    as_well_or_instead,
    listing_asked_for,
    _new_event_with_notice,
    change_as_asked,
    about_the_last,
    _add,
    offer_to_move,
    _timed,
    offer_to_add,
)
