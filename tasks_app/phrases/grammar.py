"""The languages, put together. A sentence may mix them: "明天3pm提醒我"."""

import re
from collections.abc import Iterator
from functools import cache

from tasks_app.phrases import figures, zones
from tasks_app.phrases.chinese import CHINESE
from tasks_app.phrases.english import ENGLISH
from tasks_app.phrases.rules import Token, either, scan

LANGUAGES = (CHINESE, ENGLISH)
_LONGEST_LEAD_IN = 30


def tokens(text: str) -> Iterator[Token]:
    spoken = [language for language in LANGUAGES if re.search(language.script, text)]
    return scan(text, [*(rule for language in spoken for rule in language.rules), *figures.rules, *zones.rules])


@cache
def wording(name: str, frame: str = "{}") -> re.Pattern[str]:
    """One field of `Wording`, in any language, with `frame` around it."""
    pattern = either(*(getattr(language.wording, name) for language in LANGUAGES))
    return re.compile(frame.format(pattern), re.ASCII)


def just_before(name: str, text: str, position: int) -> re.Match[str] | None:
    return wording(name, "{}[ ,]*$").search(text, max(0, position - _LONGEST_LEAD_IN), position)


def just_after(name: str, text: str, position: int) -> re.Match[str] | None:
    return wording(name, " ?{}").match(text, position)
