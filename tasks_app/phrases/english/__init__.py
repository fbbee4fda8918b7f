"""English, in lower case."""

from tasks_app.phrases.english import clocks, days, wording
from tasks_app.phrases.language import Language

ENGLISH = Language(
    script="[a-z]",
    rules=[*clocks.rules, *days.rules, *wording.rules],
    wording=wording.WORDING,
)
