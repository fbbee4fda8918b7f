"""How long a text is, and the levels through which it is split. Pure."""

import re

from agent_app.projects.models import Form

MOST_PARTS = 12  # Of any one node.
MOST_WORDS = 500_000
MOST_WORDS_IN_ONE_GO = 1200  # Asked for more, models fall short or time out.
FEWEST_WORDS_TO_SPLIT = 300

# From the top down, each with the length from which a whole work starts at that level.
_LEVELS: dict[str, dict[str, int]] = {
    Form.STORY: {
        "book": 200_000,
        "volume": 40_000,
        "act": 5000,
        "chapter": 1500,
        "scene": 500,
        "beat": 150,
        "paragraph": 0,
    },
    Form.REPORT: {"document": 5000, "chapter": 500, "section": 300, "subsection": 150, "paragraph": 0},
}
HEADED = frozenset(["volume", "act", "chapter", "section", "subsection"])

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:['’-][^\W{_UNSPACED}]+)*")


def count_words(text: str) -> int:
    """A Chinese character counts as a word, as it does when someone asks for 三千字."""
    return len(_WORD.findall(text))


def starting_level(form: str, *, words: int, chapters: int = 0) -> str:
    """The level that the length calls for, or a higher one if that is what it takes to hold the chapters asked for."""
    names = list(_LEVELS[form])
    rank = next(rank for rank, name in enumerate(names) if words >= _LEVELS[form][name])
    if chapters > 1:
        rank = min(rank, names.index("chapter") - (1 if chapters <= MOST_PARTS else 2))
    return names[max(rank, 0)]


def levels_below(form: str, level: str) -> list[str]:
    names = list(_LEVELS[form])
    return names[names.index(level) + 1 :]


def capacity(form: str, level: str) -> int:
    """The most words that a node at this level can come to, split as far as it may be."""
    return MOST_WORDS_IN_ONE_GO * MOST_PARTS ** len(levels_below(form, level))


def share_out(words: int, weights: list[int]) -> list[int]:
    """Models add up badly, so their lengths are only taken as proportions."""
    return [max(round(words * weight / sum(weights)), 1) for weight in weights]
