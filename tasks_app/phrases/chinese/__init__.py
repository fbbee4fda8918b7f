"""Chinese, in simplified characters: `normalization` has converted traditional ones."""

from tasks_app.phrases.chinese import clocks, days, festivals, repeats, wording
from tasks_app.phrases.language import Language

CHINESE = Language(
    script=r"[\u3400-\u9fff]",
    rules=[*clocks.rules, *days.rules, *festivals.rules, *repeats.rules, *wording.rules],
    wording=wording.WORDING,
)
