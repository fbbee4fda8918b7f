"""Claims sentence by sentence, from before a reply was judged as a whole."""

import re
from dataclasses import dataclass

from agent_app.conversation.guards.claims import storing_words
from agent_app.conversation.quick_replies import split_choices


@dataclass(frozen=True)
class Claim:
    sentence: str
    is_of_existence: bool
    is_loose: bool = False


def find_claims(reply: str, *, after_request: bool) -> list[Claim]:
    words, choices = split_choices(reply)
    sentences = [] if choices else map(str.strip, re.split(r"(?<=[.!?])\s|(?<=[。！？\n])", words))
    return [Claim(one, bool(found["promise"])) for one in sentences if (found := storing_words(one))]
