"""Festivals. Those whose day differs by country, such as Labor Day, follow the United States."""

import re

from tasks_app.phrases import feasts
from tasks_app.phrases.english.numbers import WHOLE_WORDS
from tasks_app.phrases.feasts import from_easter, lunar, nth_weekday, solar
from tasks_app.phrases.parts import LAST, MONDAY, Parts
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules(WHOLE_WORDS)

# Apostrophes are left out here, and optional in a sentence.
_FESTIVALS = {
    **dict.fromkeys(("new year", "new years", "new years day"), solar(1, 1)),
    **dict.fromkeys(("martin luther king day", "martin luther king jr day", "mlk day"), nth_weekday(1, 3, MONDAY)),
    "groundhog day": solar(2, 2),
    **dict.fromkeys(("valentines", "valentines day", "valentine day"), solar(2, 14)),
    "presidents day": nth_weekday(2, 3, MONDAY),
    **dict.fromkeys(("womens day", "international womens day"), solar(3, 8)),
    **dict.fromkeys(("st patricks day", "saint patricks day", "st patrick", "saint patrick"), solar(3, 17)),
    **dict.fromkeys(("april fools", "april fools day"), solar(4, 1)),
    "earth day": solar(4, 22),
    **dict.fromkeys(("may day", "international workers day"), solar(5, 1)),
    "cinco de mayo": solar(5, 5),
    "mothers day": feasts.MOTHERS_DAY,
    "memorial day": nth_weekday(5, LAST, MONDAY),
    "fathers day": feasts.FATHERS_DAY,
    "flag day": solar(6, 14),
    "juneteenth": solar(6, 19),
    "canada day": solar(7, 1),
    "independence day": solar(7, 4),
    "labor day": nth_weekday(9, 1, MONDAY),
    **dict.fromkeys(("columbus day", "indigenous peoples day"), nth_weekday(10, 2, MONDAY)),
    "halloween": solar(10, 31),
    "all saints day": solar(11, 1),
    "veterans day": solar(11, 11),
    **dict.fromkeys(("thanksgiving", "thanksgiving day"), feasts.THANKSGIVING),
    "black friday": feasts.BLACK_FRIDAY,
    "cyber monday": feasts.CYBER_MONDAY,
    **dict.fromkeys(("christmas eve", "xmas eve"), solar(12, 24)),
    **dict.fromkeys(("christmas", "christmas day", "xmas"), solar(12, 25)),
    "boxing day": solar(12, 26),
    **dict.fromkeys(("new years eve", "new year eve"), solar(12, 31)),
    **dict.fromkeys(("mardi gras", "shrove tuesday", "pancake day"), from_easter(-47)),
    "ash wednesday": from_easter(-46),
    "palm sunday": from_easter(-7),
    "maundy thursday": from_easter(-3),
    "good friday": from_easter(-2),
    **dict.fromkeys(("holy saturday", "easter saturday"), from_easter(-1)),
    **dict.fromkeys(("easter", "easter day", "easter sunday"), feasts.EASTER),
    "easter monday": from_easter(1),
    "ascension day": from_easter(39),
    **dict.fromkeys(("pentecost", "whit sunday"), from_easter(49)),
    "whit monday": from_easter(50),
    **dict.fromkeys(("chinese new year", "lunar new year", "spring festival"), lunar(1, 1)),
    **dict.fromkeys(("chinese new years eve", "lunar new years eve"), feasts.LUNAR_NEW_YEARS_EVE),
    "lantern festival": lunar(1, 15),
    "dragon boat festival": lunar(5, 5),
    **dict.fromkeys(("mid-autumn festival", "mid autumn festival"), lunar(8, 15)),
}
_NAME = re.sub(r"\b(st|jr) ", r"\1\\.? ", any_of(_FESTIVALS)).replace("s ", "'?s'? ").replace("s|", "'?s|")
# Before any other word, the festival describes a thing: "Christmas presents".
_ENDS_NAME = (
    r"(?= ?(?:$|[^a-z ])| (?:to|at|in|on|of|is|and|for|with|that|this|next|every|i|we|remind|morning|afternoon"
    r"|evening|night|will|would|was|falls|comes|or|but|so|if|when|then|please|by)\b)"
)


@rules.reads(rf"(?:(?:the )?(?:next|following|coming|this) |the |(every|each) )?({_NAME}){_ENDS_NAME}", Weight.NAME)
def festival(every: str | None, name: str) -> Parts:
    parts = _FESTIVALS[name.replace("'", "").replace(".", "")]
    return Parts(**parts.given, every="year") if every else parts


@rules.reads(rf"(20\d\d) ({_NAME}){_ENDS_NAME}", Weight.NAME)
def festival_of_year(year: str, name: str) -> Parts:
    return Parts(**festival(None, name).given, year=int(year))


rules.ignores(f"(?:merry|happy) {_NAME}", f"(?:(?:black|good) friday|cyber monday)(?!{_ENDS_NAME})")
rules.doubts(f"last {_NAME}")
