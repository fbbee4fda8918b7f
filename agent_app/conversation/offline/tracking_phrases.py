"""The words for stock and habits, in English and Chinese. Each pattern must match a whole message."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal

from amaya_site.text import has_chinese, one_line
from tasks_app.phrases.chinese.numbers import number as chinese_number

_WORDS = dict(enumerate("no one two three four five six seven eight nine ten eleven twelve".split()))  # noqa: SIM905
_NUMBERS = {word: value for value, word in _WORDS.items()} | {"once": 1, "twice": 2, "thrice": 3, "半": 0.5}
_PARTS = {
    "N": rf"(?<![\d.,-])-?\d[\d,]{{0,11}}(?:\.\d{{1,3}})?|\b(?:{'|'.join(_WORDS.values())})\b"
    r"|[零一二两三四五六七八九十百千]{1,7}|半",
    "PILLS": r"(?:tablets?|pills?|capsules?|doses?|puffs?|patch(?:es)?|sachets?|units?|ml)",
    "片": r"(?:片|粒|颗|袋|包|支|贴|丸|毫升|个)",
    "NAME": r"(?P<name>[^,;?]{1,60}?)",
    "EACH": r"(?:[,; ]+(?:and )?(?:i take |每次吃?)?(?P<each>{N}) ?(?:{PILLS}|{片})? ?"
    r"(?:each time|a time|at a time|(?:per|a) dose)?)?",
    "WHEN": r"(?:today|yesterday|this morning|tonight)",
    "天": r"(?:今天|昨天|今早|今晚|昨晚|刚刚|刚才?)",
}


def _patterns(*templates: str) -> list[re.Pattern[str]]:
    def filled(template: str) -> str:
        return re.sub(rf"\{{({'|'.join(_PARTS)})\}}", lambda match: filled(_PARTS[match[1]]), template)

    return [re.compile(filled(template), re.IGNORECASE) for template in templates]


COUNT = _patterns(
    r"(?:i(?:'ve| have)?(?: got)? |there are )?(?:only )?(?P<n>{N}) (?:{PILLS} )?(?:of )?(?:{NAME} )??(?:{PILLS} )?"
    r"(?:left|remaining){EACH}",
    r"{NAME}(?::|,| has| have)? (?:only )?(?P<n>{N}) (?:{PILLS} )?(?:left|remaining){EACH}",
    r"(?:set )?(?:the )?(?:stock of )?{NAME} stock(?::| is| to)? (?P<n>{N})(?: {PILLS})?{EACH}",
    r"{NAME}??(?:还剩下?|只剩下?|剩下?|还有(?=.*{片})|库存) ?(?P<n>{N}) ?{片}?(?P<after>[^,;?]{1,20}?)??了?{EACH}",
)
BOUGHT = _patterns(
    r"(?:i(?:'ve| have)? )?(?:just )?(?:bought|got(?= \S+ more)|picked up) (?:another )?(?P<n>{N})(?: more)?"
    r"(?: {PILLS})?(?: (?:of )?{NAME})??(?: {PILLS})?",
    r"{NAME}[:,] bought (?P<n>{N})(?: more)?(?: {PILLS})?",
    r"我?{天}?{NAME}??[又刚新]*(?:买|开|配|补)了 ?(?P<n>{N}) ?{片}(?P<after>[^,;?]{1,20})?",
)
HOW_MANY = _patterns(
    r"how (?:many|much) (?:{PILLS} )?(?:of )?(?:{NAME} )??(?:{PILLS} )?(?:(?:do i have|have i got|are|is) )?left",
    r"{NAME}??还(?:剩下?|有)(?:多少{片}?|几{片})[了呢]?",
)
REFILL = _patterns(
    r"(?:remind|warn|tell) me (?P<n>{N}) days? before (?:{NAME} runs? out|i run out(?: of (?P<after>.{1,60}))?)",
    r"{NAME}??(?:吃完|用完)之?前 ?(?P<n>{N}) ?天提醒我?(?:买药|补货)?",
    r"提前 ?(?P<n>{N}) ?天提醒我补(?:货|充)?{NAME}??",
)
HABIT = _patterns(
    r"(?:(?:new |add a )?habit:? |i (?:want|plan|would like) to |i'd like to )?{NAME} "
    r"(?P<n>once|twice|thrice|(?:{N})(?= ?(?:times?|x) ))(?: ?(?:times?|x))? (?:(?:a|per|each|every) )?"
    r"(?P<per>day|week|daily|weekly)",
    r"我?(?:想要?|要|打算|计划)?(?:每|一)个?(?P<per>天|日|周|星期|礼拜)(?:要|至少)?{NAME} ?(?P<n>{N}) ?[次遍]",
    r"我?(?:想要?|要|打算|计划)?(?:每|一)个?(?P<per>天|日|周|星期|礼拜)(?:要|至少)?(?P<n>{N}) ?[次遍]{NAME}",
    r"{NAME},? ?(?:每|一)个?(?P<per>天|日|周|星期|礼拜) ?(?P<n>{N}) ?[次遍]",
)
LOG = _patterns(
    r"(?:{WHEN},? )?(?:i )?(?:just )?{NAME}(?: (?:for )?(?P<n>{N}) ?(?P<unit>[a-z-]{1,20})?"
    r"(?: of (?P<after>\w+))?)?(?: {WHEN})?",
    r"我?{天}?我?{NAME}了? ?"
    r"(?:(?P<n>{N}) ?(?P<unit>公里|千米|分钟|个?小时|毫升|[a-z]{1,5}|\w)(?P<after>\w{1,6}?)??)?了?",
)
RECORD = _patterns(
    r"(?:please )?(?:(?:make|send|give|print|export)(?: me)? )?(?:an? |the |my )?"
    r"(?:(?:medication|medicine|dose) (?:record|log|report)(?: for (?:the|my) doctor)?"
    r"|(?:record|report) for (?:the|my) doctor)"
    r"(?: (?:for )?(?P<after>.{1,60}))?",
    r"(?:请|帮我|给我)*(?:导出|生成|打印|发)?(?:一份)?{NAME}??的?(?:给医生看?的(?:用药|服药)?记录|(?:用药|服药|吃药)记录(?:给医生看?)?)",
)

_PAST = {
    **{"ran": "run", "swam": "swim", "drank": "drink", "wrote": "write", "rode": "ride", "ate": "eat"},
    **{"slept": "sleep", "sang": "sing", "drew": "draw", "took": "take", "made": "make", "read": "read"},
    **{"bought": "buy", "paid": "pay", "sent": "send", "fed": "feed", "met": "meet", "sold": "sell", "got": "get"},
    **{"did": "", "went": "", "done": ""},
}
# "Read", "put" and "feed" may as well be orders, so the first two need "I" or a day that has begun.
_PAST_MARK = re.compile(
    rf"\b(?:{'|'.join(word for word in _PAST if word != 'read')}|rang|agreed|freed|"
    r"(?!(?:bed|red|shed|shred|wed|embed)\b)\w*[^\We]ed|(?:i|i've|have|already) (?:just )?(?:read|put)|"
    r"(?:read|put)(?=.* (?:today|yesterday|this morning))|(?:today|yesterday),? read)\b|[了啦已刚过完]|打卡"
)
_FILLERS = {"a", "an", "the", "my", "to", "for", "go", "do", "some", "of"}
_NOT_DONE = re.compile(r"\b(?:not|never|no|will|if)\b|n't|[没不未别吗?]|忘|明天|提醒|取消|删", re.IGNORECASE)


def match(patterns: list[re.Pattern[str]], text: str) -> dict[str, str] | None:
    """The named parts that the first matching pattern found."""
    text = one_line(unicodedata.normalize("NFKC", text)).replace("’", "'").rstrip(".。!?~ ")
    found = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None) if len(text) < 120 else None
    return {name: part.strip() for name, part in found.groupdict().items() if part} if found else None


def number(text: str) -> Decimal:
    """Raises ValueError for a rough number such as 两三."""
    if text.lower() in _NUMBERS:
        return Decimal(_NUMBERS[text.lower()])
    if has_chinese(text):
        return Decimal(chinese_number(text))
    return Decimal(re.sub(r",(?=\d{3}\b)", "", text).replace(",", ".", 1).replace(",", ""))


def tells_of(title: str, said: dict[str, str], text: str) -> bool:
    """Whether a match of LOG says that this habit was done: "ran" for Running, 跑了 for 跑步."""
    if _NOT_DONE.search(unicodedata.normalize("NFKC", text)):
        return False
    name = f"{said['name']} {said.get('after', '')}".lower()
    is_past = "n" in said or is_in_the_past(text, title)
    if has_chinese(title):
        characters = set(re.sub("[了过完去做 ]|打卡", "", name))
        is_named = set(title.lower()) <= characters | set("做去") or "n" in said
        return bool(is_past and is_named and characters and characters <= set(title.lower()))
    told, wanted = stems(name), stems(title)
    return is_past and bool(told or "unit" in said) and (told or stems(said["unit"])) <= wanted


def is_in_the_past(text: str, title: str) -> bool:
    """The title's own words show nothing: "buy dried fruit" and 了解房价 are still to be done."""
    told, titled = (Counter(_PAST_MARK.findall(words.lower().replace("’", "'"))) for words in (text, title))
    return bool(told - titled)


def stems(text: str) -> set[str]:
    words = (_PAST.get(word, word) for word in re.findall(r"\w+", text.lower()) if word not in _FILLERS)
    bare = (re.sub(r"(?<=\w{3})(?:ing|ied|ed|es|s|e|y)$", "", word) for word in words if word)
    return {re.sub(r"(.)\1$", r"\1", word) for word in bare}
