"""Answers to what Amaya has just asked. The question is not stored: the request that raised it is read again."""

import re
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import tasks
from agent_app.actions.receipts import close_button
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.numbers import position_in
from agent_app.conversation.offline.adding import add_lines, add_task, chore_in
from agent_app.conversation.offline.change_matching import MOST_CHOICES, grant, question_key, wish_understood
from agent_app.conversation.offline.change_phrases import Verb, Wish, is_question, plain, wishes
from agent_app.conversation.offline.creating import read_request, remind, require_time, task_from_reading
from agent_app.conversation.offline.earlier_messages import earlier_entries
from agent_app.conversation.offline.new_times import time_alone, time_instead
from agent_app.conversation.offline.subjects import Match, Subject, called, means_all, task_restated
from agent_app.models import InboxEntry, Receipt
from agent_app.toolkit.action import Action
from amaya_site.errors import NotFound
from amaya_site.text import shorten, when_text, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.models import OutboxMessage
from tasks_app.models import Task
from tasks_app.phrases import read_time

ADD_BUTTON = "add_offered"
MOVE_BUTTON = "move_offered"
_REMEMBERED = timedelta(minutes=30)
_MOST_TRIES = 3
_YES = re.compile(
    r"(?:(?:yes|yeah|yep|yup|y|sure|ok|okay|please|do it|go ahead|add(?: it| them| that)?|"
    r"好的?|是的?|对|嗯+|行|可以|要|加上?|添加|👍)[ ,，.。!！吧啊]*)+",
    re.IGNORECASE,
)
_MOVE_IT = re.compile(r"(?:yes,? )?(?:move|change)(?: it)?\W*|改(?:时间|期)?吧?\W*", re.IGNORECASE)
_ANOTHER = re.compile(
    r"(?:no,? )?(?:add|another|(?:a )?new)(?: it| another)?(?: one)?\W*|(?:另|再|添)?加(?:一个)?\W*", re.I
)
_NO = re.compile(
    r"(?:no|nope|nah|no thanks|never ?mind|forget it|cancel|不|不[用要]了?|算了|取消)[ .。!！吧]*", re.IGNORECASE
)


def offer_to_add(action: Action, incoming: Incoming) -> bool:
    """Words that may be a task are never stored unasked."""
    entry = InboxEntry.objects.filter(external_id=incoming.external_id).first()
    if not (entry and (words := _offered(incoming.text))):
        return False
    question = _("Add these as tasks?\n%(lines)s") if "\n" in words else _("Add “%(lines)s” as a task?")
    buttons = [Button(_("➕ Add"), f"{ADD_BUTTON}:{entry.pk}"), close_button()]
    outbox.post(Outgoing.plain(question % {"lines": shorten(words, 1000)}, [buttons]), key=question_key(entry))
    return True


def offer_to_move(action: Action, incoming: Incoming) -> bool:
    """A deadline for something that is already a task is more often its new date than a second task."""
    entry = InboxEntry.objects.filter(external_id=incoming.external_id).first()
    if not (entry and (task := _restated(incoming))):
        return False
    when = when_text(require_time(read_request(incoming.text, incoming.sent_at)))
    question = _("You already have “%(title)s”. Make it due %(when)s?") % {"title": task.title, "when": when}
    buttons = [
        Button(_("➡️ Move it"), f"{MOVE_BUTTON}:{entry.pk}"),
        Button(_("➕ Add another"), f"{ADD_BUTTON}:{entry.pk}"),
    ]
    outbox.post(Outgoing.plain(with_near_days(question), [buttons, [close_button()]]), key=question_key(entry))
    return True


def move_offered(action: Action, request: Incoming) -> None:
    if not (task := _restated(request)):
        raise NotFound(_("That button no longer works."))
    tasks.update(action, task, {"due": require_time(read_request(request.text, request.sent_at))})


def _restated(request: Incoming) -> Task | None:
    reading = read_request(request.text, request.sent_at)
    is_deadline = reading.intent == "deadline" and reading.at and not reading.recurrence_rule
    return task_restated(reading.rest, request.sent_at) if is_deadline else None


def add_offered(action: Action, request: Incoming) -> None:
    words, reading = _offered(request.text), read_request(request.text, request.sent_at)
    if reading.intent == "deadline" and reading.at and "\n" not in words:
        task_from_reading(action, reading, asked_at=request.sent_at)
    elif not add_lines(action, words, asked_at=request.sent_at, is_sure=True):
        add_task(action, words, asked_at=request.sent_at)


def is_open(entry: InboxEntry) -> bool:
    """Whether the buttons that the request raised still wait."""
    return outbox.is_posted(question_key(entry))


def is_answer(entry: InboxEntry, incoming: Incoming) -> bool:
    """Whether the words stand for one of the buttons that the request raised."""
    text, found = incoming.text.strip(), wish_understood(Incoming.from_json(entry.content))
    return bool(
        _NO.fullmatch(text) or (_picked(text, found[1].subjects, verb=found[0].verb) if found else _YES.fullmatch(text))
    )


def question_close(entry: InboxEntry) -> None:
    """The receipt takes the question's place."""
    for asked in OutboxMessage.objects.filter(key=question_key(entry)):
        if asked.message_id:
            outbox.delete(asked.message_id)
        asked.delete()


def answer_to_question(action: Action, incoming: Incoming) -> str | bool:
    """A question lapses once anything is written, or the talk moves on."""
    for entry in earlier_entries(incoming).filter(sent_at_utc__gte=incoming.sent_at - _REMEMBERED)[:_MOST_TRIES]:
        if Receipt.objects.filter(created_at_utc__gte=entry.received_at_utc).exists():
            break
        request = Incoming.from_json(entry.content)
        if answer := _answer(action, entry, request, incoming):
            question_close(entry)
            return answer
        reading = read_time(request.text, now=timezone.localtime(request.sent_at))
        if not reading.declined:  # Only a failed try at the answer leaves the question open.
            break
    return False


def _answer(action: Action, entry: InboxEntry, request: Incoming, answer: Incoming) -> str | bool:
    text, when = answer.text.strip(), time_alone(answer.text, answer.sent_at)
    found = wish_understood(request)
    name, words = request.command or ("", request.text)
    asked = read_request(words, request.sent_at)
    lacks_time = bool(name == "remind" or (asked.intent == "reminder" and not name)) and not found
    if _NO.fullmatch(text) and (is_open(entry) or lacks_time or (found and found[1].subjects)):
        return _("All right, I changed nothing.")
    if found and found[1].subjects:
        return _complete_wish(action, request, answer, *found)
    if is_open(entry) and _restated(request):
        if _ANOTHER.fullmatch(text):
            add_offered(action, request)
        elif _YES.fullmatch(text) or _MOVE_IT.fullmatch(text):
            move_offered(action, request)
        else:
            return False
    elif is_open(entry) and _YES.fullmatch(text):
        add_offered(action, request)
    elif when and (lacks_time or is_open(entry)):
        day = asked.at or asked.passed  # "Today" may have needed an hour.
        when = time_instead(text, day, answer.sent_at) or when
        title = asked.rest if lacks_time else _offered(words)
        remind(action, replace(when, rest=title), asked_at=answer.sent_at)
    else:
        return False
    return True


def _complete_wish(action: Action, request: Incoming, answer: Incoming, wish: Wish, match: Match) -> bool:
    if len(match.subjects) > 1 and (chosen := _picked(answer.text, match.subjects, verb=wish.verb)):
        grant(action, request, wish, replace(match, subjects=chosen, is_each=len(chosen) > 1))
    elif wish.verb == Verb.MOVE and time_alone(answer.text, answer.sent_at) and len(match.subjects) == 1:
        grant(action, answer, replace(wish, value=answer.text), match)
    else:
        return False
    return True


def _picked(text: str, choices: list[Subject], *, verb: Verb) -> list[Subject]:
    """One of the choices, or all of them: "both", or "cancel both" if cancelling is what was asked."""
    names = [plain(text), *(wish.name for wish in wishes(text) if wish.verb == verb and not wish.value)]
    if verb != Verb.RENAME and len(choices) <= MOST_CHOICES and any(means_all(name, choices) for name in names):
        return choices
    chosen = _chosen(text, choices)
    return chosen if len(chosen) == 1 else []


def _chosen(text: str, choices: list[Subject]) -> list[Subject]:
    words = plain(text).lower()
    position = position_in(words)
    return choices[:MOST_CHOICES][position - 1 : position] if position else called(words, choices)


def _offered(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1:
        return "\n".join(lines) if all(len(line) <= 60 and not is_question(line) for line in lines) else ""
    reading = read_time(text, now=timezone.localtime())
    return chore_in(text) or (plain(text) if reading.at and chore_in(reading.rest) else "")
