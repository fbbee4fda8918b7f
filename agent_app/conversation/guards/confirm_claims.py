"""Makes a reply agree with the Confirm card that the turn has shown, or has not."""

import re
from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.conversation.guards.approvals import waiting_calls
from agent_app.conversation.guards.claims import storing_words
from agent_app.conversation.offline import change_phrases
from agent_app.conversation.quick_replies import is_question, split_choices
from agent_app.models import ConversationMessage

_ASSENT_BYTES = 60  # About ten words, in either language.
_BARE_ASSENT_BYTES = 24
_ASKS_HOW = re.compile(r"\bhow (?!about)|怎么(?!样)|怎样|如何|步骤", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？\n])")
# The button's label, with what shows that it is one: 确认 alone is an everyday verb.
_NAMES_THE_BUTTON = re.compile(
    r"\b(?:tap|click|press|hit)\w*(?: on| the)*\W+confirm\b|\bconfirm\W+button|"
    r"(?:点击|点一下|请点|按下)[^，。]{0,6}确认|确认\W*按钮",
    re.IGNORECASE,
)
_TYPED_CONFIRM = re.compile(
    r"\W*(?:(?:yes|ok|okay|please|i|好的?|是的|我)\W*)?(?:confirm(?:ed)?(?: it| that)?|确认了?|确定)"
    r"(?:\W+please|吧)?[\s.。!！]*",
    re.IGNORECASE,
)


def tap_instead(said: str, *, now: datetime) -> str:
    """The answer to "confirm" typed under a card, or else empty. The model would take it for a new order."""
    if not (_TYPED_CONFIRM.fullmatch(said) and (waiting := set(waiting_calls(now).values_list("turn", flat=True)))):
        return ""
    answer = _("That is not done yet. Please tap “✅ Confirm” above: typing it is not enough.")
    last = ConversationMessage.objects.filter(role=ConversationMessage.Role.ASSISTANT).last()
    return answer if last and (last.turn_id in waiting or last.content == answer) else ""


def beside_a_card(reply: str, *, said: str, has_read: bool = False) -> str:
    """The card says what waits and what to tap, so only what the reply has to say besides is kept.

    Once the model has read a page or a file, even a short sentence may be what the user wanted to know.
    """
    words, choices = split_choices(reply)
    if choices:
        return reply
    kept = "".join(one for one in _SENTENCE_END.split(words) if is_question(one) or not _speaks_of_the_write(one))
    is_short = len(kept.encode()) <= (_BARE_ASSENT_BYTES if has_read else _ASSENT_BYTES)
    is_assent = is_short and not (re.search("[?？]|多少", said + kept) or change_phrases.is_question(said))
    return "" if is_assent else kept.strip()


def without_a_card(reply: str, *, said: str, has_acted: bool, now: datetime) -> str:
    """A reply that asks for a tap gets its button, unless the turn has already done the work."""
    if not _NAMES_THE_BUTTON.search(reply) or _NAMES_THE_BUTTON.search(said) or split_choices(reply)[1]:
        return reply
    if _ASKS_HOW.search(said):  # The button is some other program's.
        return reply
    if waiting_calls(now).exists():  # An earlier card still waits.
        return reply
    if has_acted:
        return "".join(one for one in _SENTENCE_END.split(reply) if not _NAMES_THE_BUTTON.search(one)).strip()
    return f"{reply} [[{_('✅ Confirm')}]]"


def _speaks_of_the_write(sentence: str) -> bool:
    return bool(storing_words(sentence) or _NAMES_THE_BUTTON.search(sentence))
