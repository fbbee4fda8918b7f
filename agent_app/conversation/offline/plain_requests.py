"""Which requests need no model's judgement, and which are at least orders that a model must not ignore."""

import re
from datetime import datetime, timedelta

from django.utils import timezone

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import questions, subjects
from agent_app.conversation.offline.adding import (
    has_marks,
    items_for_list,
    list_called,
    task_asked_for,
    to_dos_listed,
    without_marks,
)
from agent_app.conversation.offline.change_matching import list_to_delete, wish_understood
from agent_app.conversation.offline.change_phrases import Verb, Wish, is_question, plain, wishes
from agent_app.conversation.offline.clauses import separate_requests
from agent_app.conversation.offline.courses import mentions_medicine
from agent_app.conversation.offline.creating import SECOND_THOUGHT, read_request, several_reminders
from agent_app.conversation.offline.earlier_messages import (
    earlier_entries,
    entry_before,
    has_just_written,
    reply_given_to,
)
from agent_app.conversation.offline.finishing import says_done
from agent_app.conversation.offline.follow_ups import is_follow_up, task_just_done
from agent_app.conversation.offline.new_times import time_alone
from agent_app.conversation.offline.showing import asks_for_a_listing
from agent_app.conversation.offline.snoozing import read_snooze, reminders_put_off
from amaya_site.text import has_chinese
from tasks_app.phrases import Reading, read_time

_MOST_WORDS, _MOST_CHINESE_CHARS = 7, 12
_JUST_SAID = timedelta(minutes=30)
# Words that point at earlier talk, set a condition, or ask for something more.
_NEEDS_JUDGEMENT = re.compile(
    r"[,;:?!，；：？！。()（）/]|\. |\b(?:it|that|this|these|those|them|him|her|there|same|above|again|"
    r"if|unless|when|whenever|until|before|after|except|but|or|and|then|also|not|what|which|how|me|you|"
    r"instead|all|every\w*|each|both|some\w*|list|remind\w*|e-?mail me|urgent\w*|important|priority|must)\b|"
    r"[这那它他她你我每都别不没并]|刚才|上面|如果|要是|除非|除了|时候|之[前后]|直到|然后|顺便|还有|或者|所有|全部|什么|"
    r"提醒|清单|紧急|重要|务必|一定|优先",
    re.IGNORECASE,
)
# These may call for a higher priority.
_VITAL = re.compile(
    r"\b(?:stove|oven|gas(?! bill)|hob|iron|pills?|meds|medic\w+|tablets?|insulin|dose)\b|"
    r"[火药]|[煤燃]气(?!费)|烤箱|胰岛素",
    re.IGNORECASE,
)

_REQUEST = re.compile(r"remind|\b(?:ping|tell|nudge|alert|wake)\b|forget|提醒|[叫喊]我|通知我|别忘", re.IGNORECASE)
# The time of the thing itself, which the reminder may have to precede.
_STATES_A_TIME = re.compile(r"\b(?:is|are|starts?|leaves)\b|(?:day|tomorrow|tonight)'s|[天午晚点]的", re.IGNORECASE)


def is_certain(incoming: Incoming) -> bool:
    """Whether every word is accounted for, and there is only one way to take them."""
    text = incoming.text.strip()
    if incoming.upload or incoming.source or not text:
        return False
    if "\n" in text:
        return _is_plain_list(incoming)
    if incoming.reply_to_id and not subjects.receipts_replied_to(incoming).exists():
        return False  # Only the model knows what the quoted message was about.
    if incoming.is_edit:
        return _is_plain_reminder(incoming)
    if _answers_plainly(incoming) or asks_for_a_listing(incoming):
        return True
    if any(wish.verb == Verb.UNDO for wish in wishes(text)):
        return has_just_written(incoming)
    if found := wish_understood(incoming):
        return bool(found[1].subjects) and _is_plain_change(found[0], found[1].subjects, incoming)
    if _is_plain_reminder(incoming):
        return not may_put_off_a_ring(incoming)
    return _is_plain_addition(incoming) and not was_just_discussed(task_asked_for(text), incoming)


def is_order(incoming: Incoming) -> bool:
    """Whether the words ask for a write. A mere mention, such as "I fly on Sunday", does not."""
    text = incoming.text
    if is_question(text):
        return False
    if any(wish.verb == Verb.UNDO for wish in wishes(text)):
        return has_just_written(incoming)
    if separate_requests(incoming) or list_to_delete(incoming) or is_follow_up(incoming):
        return True
    if reminders_put_off(incoming, read_snooze(incoming)):
        return True
    if found := wish_understood(incoming):
        skips_a_ring = found[0].verb == Verb.SKIP and subjects.just_rung(incoming.sent_at)
        has_referent = incoming.reply_to_id or skips_a_ring or has_just_written(incoming)
        return bool(found[1].subjects and (has_referent or not subjects.is_pronoun(found[0].name)))
    if says_done(text):
        return bool(subjects.just_rung(incoming.sent_at) or task_just_done(incoming))
    return bool(items_for_list(text) or has_marks(text) or _is_plain_addition(incoming))


def asks_for_a_write(text: str, now: datetime) -> bool:
    """Whether the words are an order, even if they name nothing that is stored. "I'm done with work" is none."""
    if not is_question(text) and (items_for_list(text) or task_asked_for(text)):
        return True
    return any(
        bool(wish.value and time_alone(wish.value, now))
        if wish.verb == Verb.MOVE
        else not wish.is_loose and wish.verb != Verb.FINISH and bool(wish.name or wish.verb != Verb.SILENCE)
        for wish in wishes(text)
    )


def stands_alone(title: str) -> bool:
    return bool(title) and not _NEEDS_JUDGEMENT.search(title)


def may_put_off_a_ring(incoming: Incoming) -> bool:
    """After a comma may come the reason, and no title: "remind me in 20 minutes, I'm driving"."""
    title = read_request(incoming.text, incoming.sent_at).rest
    return bool(
        title and re.search(rf"[,，] ?{re.escape(title)}", incoming.text) and subjects.just_rung(incoming.sent_at)
    )


def was_just_discussed(title: str, incoming: Incoming) -> bool:
    """After a reply about a poster, "add the concert" means with its date."""
    before = earlier_entries(incoming).filter(sent_at_utc__gte=incoming.sent_at - _JUST_SAID).first()
    if not (title and before) or has_just_written(incoming):
        return False
    return subjects.title_words(title) <= subjects.title_words(reply_given_to(before))


def _is_plain_title(title: str) -> bool:
    is_short = len(title) <= _MOST_CHINESE_CHARS if has_chinese(title) else len(title.split()) <= _MOST_WORDS
    return is_short and stands_alone(title) and not (_VITAL.search(title) or mentions_medicine(title))


def _is_plain_reminder(incoming: Incoming) -> bool:
    text = incoming.text
    readings = several_reminders(text, incoming.sent_at) or [read_request(text, incoming.sent_at)]
    return not (is_question(text) or SECOND_THOUGHT.match(text)) and all(
        one.intent == "reminder" and _is_one_time(one) and _is_plain_title(one.rest) and _ends_in_title(text, one.rest)
        for one in readings
    )


def _ends_in_title(text: str, title: str) -> bool:
    """A title that was pieced together, or stands before "remind me", may be something else that was said."""
    request = _REQUEST.search(text)
    return bool(request and title in text[request.end() :]) and not _STATES_A_TIME.search(text)


def _is_one_time(reading: Reading | None) -> bool:
    return bool(reading and reading.at and not (reading.alternative or reading.declined))


def _is_plain_addition(incoming: Incoming) -> bool:
    text = incoming.text.strip()
    if onto := items_for_list(text):
        name, items = onto
        return bool(list_called(name)) and all(map(_is_plain_title, items))
    if has_marks(text):
        return not is_question(text) and _is_plain_line(text, incoming.sent_at)
    title = task_asked_for(text)
    return _is_plain_title(title) and not re.search(r"\d|\b(?:to|on|in|up|more|an?)\b|[到进]", title)


def _is_plain_list(incoming: Incoming) -> bool:
    """A small model stores the first line and forgets the rest."""
    if incoming.reply_to_id or incoming.is_edit or separate_requests(incoming):
        return False
    lines = to_dos_listed(incoming.text)
    return bool(lines) and all(_is_plain_line(line, incoming.sent_at) for line in lines)


def _is_plain_line(line: str, now: datetime) -> bool:
    """A short title, with any marks, and either no time or one clear time that does not repeat."""
    words = without_marks(plain(line) if has_marks(line) else line)[0]
    reading = read_time(words, now=timezone.localtime(now))
    if not (reading.at or reading.declined):
        return _is_plain_title(words)
    return _is_one_time(reading) and not reading.recurrence_rule and _is_plain_title(reading.rest)


def _is_plain_change(wish: Wish, found: list[subjects.Subject], incoming: Incoming) -> bool:
    if wish.verb == Verb.MOVE and not wish.value:
        return False
    if wish.verb == Verb.RENAME and (wish.is_loose or not _is_plain_title(wish.value)):
        return False
    if wish.verb == Verb.LEAD and wish.extra and not _is_plain_title(wish.extra):
        return False
    if wish.verb == Verb.LAG:
        return False
    if subjects.is_pronoun(wish.name):
        return len(found) == 1 and bool(incoming.reply_to_id or has_just_written(incoming))
    return not (wish.is_loose and wish.verb in (Verb.DELETE, Verb.SILENCE))  # "Forget the dentist" may be about memory.


def _answers_plainly(incoming: Incoming) -> bool:
    """Amaya's own buttons were answered in words, or a request that lacked only its time was given one."""
    if not (entry := entry_before(incoming)):
        return False
    if questions.is_open(entry):
        return questions.is_answer(entry, incoming)
    if not _is_one_time(time_alone(incoming.text, incoming.sent_at)):
        return False
    request = Incoming.from_json(entry.content)
    if found := wish_understood(request):
        return found[0].verb == Verb.MOVE and not found[0].value and len(found[1].subjects) == 1
    asked = read_request(request.text, request.sent_at)
    return asked.intent == "reminder" and not asked.at and _is_plain_title(asked.rest)
