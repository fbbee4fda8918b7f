"""The words by which two texts can be seen to speak of the same thing."""

import re

from agent_app.conversation.offline.tracking_phrases import stems

_COMMON = re.compile(
    r"\b(?:[a-z]{1,2}|you\w*|and|with|about|will|can|set|things?|remind\w*|tasks?|today|tomorrow)\b|"
    r"提醒|任务|[今明]天|[我你您的了会叫]",
    re.ASCII,
)


def key_words(text: str) -> set[str]:
    """Stems, and for Chinese each pair of neighbouring characters."""
    text = _COMMON.sub(" ", text.lower())
    return stems(" ".join(re.findall(r"[^\W\d\u4e00-\u9fff]+", text))) | {
        *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)
    }
