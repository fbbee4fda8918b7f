"""English, in lower case."""

from tasks_app.phrases.english import clocks, days, festivals, repeats, wording
from tasks_app.phrases.language import Language

ENGLISH = Language(
    script="[a-z@]",
    rules=[*clocks.rules, *days.rules, *festivals.rules, *repeats.rules, *wording.rules],
    wording=wording.WORDING,
)
