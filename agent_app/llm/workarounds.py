"""Changes to a request that only some services need, each known by the complaint that calls for it.

Going by the complaint rather than by the address also covers relays, and models that do not exist yet.
"""

import re
from enum import Enum


class Workaround(Enum):
    SEND_REASONING = r"reasoning_content.*(passed back|missing|required)|missing.*reasoning_content"
    SIGN_CALLS = r"thought.?signature"
    FORGET_REPLAY = r"signature|encrypted.content|reasoning_(content|details)|type 'reasoning'"
    NO_THINKING = r"enable_thinking.*false"
    TOOLS_WITHOUT_EFFORT = r"tools.*reasoning_effort"
    NO_EFFORT = r"reasoning.effort|does not support thinking|(think|reasoning) value"
    NO_CACHE_MARK = r"prompt_cache_breakpoint"
    NO_REPEATED_CALLS = r"repetitive tool calls"
    NO_MEDIA = r"image|vision|multi.?modal|mime.?type|content.*must be a string|item type in content"


# These say something about the model, so they are remembered. The rest may be about one picture or one history.
LASTING = frozenset(Workaround) - {Workaround.FORGET_REPLAY, Workaround.NO_REPEATED_CALLS, Workaround.NO_MEDIA}


def known_in_advance(model: str) -> frozenset[Workaround]:
    """Saves the first refusal where the name gives the need away."""
    hints = {"deepseek": Workaround.SEND_REASONING, "gemini": Workaround.SIGN_CALLS}
    return frozenset(workaround for prefix, workaround in hints.items() if model.startswith(prefix))


def suggested_by(complaint: str) -> list[Workaround]:
    return [workaround for workaround in Workaround if re.search(workaround.value, complaint, re.IGNORECASE)]
