"""Parts a message that changes one thing and goes on to ask for another."""

import re
from dataclasses import replace

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.adding import MOST_LINES, items_for_list, task_asked_for
from agent_app.conversation.offline.change_matching import wish_understood
from agent_app.conversation.offline.change_phrases import Verb, Wish
from agent_app.conversation.offline.creating import read_request
from agent_app.conversation.offline.subjects import is_pronoun

_JOINT = re.compile(r"[,;.]? (?:and then|and also|and|then) |[,;.] |[，；;。](?:然后|还有|另外|再)?|然后", re.I)
_MOST_CHARS = 200


def separate_requests(incoming: Incoming) -> list[Incoming]:
    """Empty unless each part is a request in itself, and at least one is a change."""
    text = incoming.text.strip()
    if "\n" in text:
        ways = [[line for line in text.splitlines() if line.strip()]]
    elif len(text) <= _MOST_CHARS and (joints := list(_JOINT.finditer(text))[:4]) and not _is_change(incoming):
        ways = [[text[: joint.start()], text[joint.end() :]] for joint in joints] + [_JOINT.split(text)]
    else:
        return []
    for way in ways:
        parts = [replace(incoming, text=words) for words in way]
        is_all_read = len(parts) <= MOST_LINES and all(_is_new(part) or _is_change(part) for part in parts)
        if is_all_read and any(map(_is_change, parts)):
            return parts
    return []


def _is_change(part: Incoming) -> bool:
    """A part cannot ask "Which one?", and "it" would mean something else once an earlier part is done."""
    if not (found := wish_understood(part)):
        return False
    wish, match = found
    is_found = match.is_each or len(match.subjects) == 1
    return is_found and not is_pronoun(wish.name) and not _JOINT.search(wish.value) and _has_value(wish)


def _has_value(wish: Wish) -> bool:
    return wish.verb != Verb.MOVE or bool(wish.value)


def _is_new(part: Incoming) -> bool:
    reading = read_request(part.text, part.sent_at)
    is_reminder = reading.intent == "reminder" and reading.at and reading.rest
    return bool(is_reminder or items_for_list(part.text) or task_asked_for(part.text))
