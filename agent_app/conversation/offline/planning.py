"""Asking for a plan in words: "plan my week", 帮我规划一下明天."""

import re

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.paging import closable
from agent_app.conversation.listings.plans import names_days, plan_card
from agent_app.conversation.offline.change_phrases import plain
from agent_app.toolkit.action import Action
from schedule_app import outbox

_ASKS = re.compile(
    r"(?:help me )?(?:re-?)?plan (?:out )?(?:my day|(?:my |the |for )?(?P<english>.+?))|"
    r"(?:帮我|给我)?(?:重新)?(?:规划|计划|安排)(?:一?下)?(?:我的?)?(?P<chinese>.+?)(?:的(?:工作|任务|时间|日程|计划))?吧?",
    re.IGNORECASE,
)


def plan_as_asked(action: Action, incoming: Incoming) -> bool:
    """Only days may follow the verb: "plan the party tomorrow" is a task."""
    if not (asked := _ASKS.fullmatch(plain(incoming.text))):
        return False
    days = asked["english"] or asked["chinese"] or ""
    if days and not names_days(days, incoming.sent_at):
        return False
    outbox.post(closable(plan_card(days, action.now)))
    return True
