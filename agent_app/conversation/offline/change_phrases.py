"""The words for changing what is stored, in English and Chinese. Each pattern must match a whole message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from amaya_site.text import one_line

_MOST_CHARS = 200


class Verb(StrEnum):
    UNDO = "undo"
    RETRACT = "retract"  # "Never mind", which undoes only what was done a moment ago.
    FINISH = "finish"
    REPORT = "report"  # "Called Mum", which finishes a task only if it says what the title says.
    SKIP = "skip"
    SILENCE = "silence"
    DELETE = "delete"
    RENAME = "rename"
    PRIORITY = "priority"
    FILE = "file"
    LATER = "later"
    EARLIER = "earlier"
    MOVE = "move"
    LEAD = "lead"
    LAG = "lag"  # A reminder some time after the thing.


@dataclass(frozen=True)
class Wish:
    verb: Verb
    name: str = ""  # What is to change. Empty for "it".
    value: str = ""
    extra: str = ""  # The list that it is on or, for a lead, what to be reminded of.
    is_loose: bool = False  # The words may as well be chat, so it counts only if all its parts make sense.


_PARTS = {
    "X": r"(?P<name>.+?)",
    "V": r"(?P<value>.+)",
    "SPAN": r"(?P<value>(?:[\d.]+|half[ -]an?|[a-z]+(?:[ -]five)?) ?(?:minutes?|mins?|hours?|hrs?|days?|weeks?|[mh]))",
    "时长": r"(?P<value>[\d一二两三四五六七八九十半]+ ?个?半?(?:分钟|刻钟|小时|钟头|天|周|星期|礼拜))",
    "MOVE": r"(?:move|reschedule|change|postpone|push|shift|delay|defer|extend|switch|bump|put off|put|edit|update|"
    r"set|snooze)",
    "改": r"(?:修?改|更改|换|挪|移|调整?|推迟|推|延期|延后|延迟|顺延|提前|改期)",
    "删": r"(?:删除|删掉|删|取消掉?|去掉|移除|拿掉|清除|撤掉)",
    "ASK": r"(?:remind|warn|ping|alert|tell|nudge|notify) me|give me a heads[ -]up|(?:set|add) a reminder",
    "叫": r"(?:提醒|叫|通知|喊)(?:一下)?我?(?:一下|一声)?",
    "IT": r"(?P<name>it|(?:that|this)(?: one)?|它|[这那](?:个|条|件事))",
    "LEVEL": r"(?P<value>high|top|urgent|important|medium|normal|low)",
    "级": r"(?P<value>高|紧急|重要|中|普通|低)",
    "DONE": r"(?:done|complete|completed|finished|sorted)",
}
# In the order in which they are tried. A pattern that starts with ~ is loose.
_TEMPLATES = {
    Verb.UNDO: (
        r"(?:undo|revert)(?: (?:that|it|this|(?:the |my )?last(?: \w+)?))?",
        r"take (?:that|it) back|(?:put|change) it back",
        r"(?:撤销|撤回|撤消)(?:一下)?(?:刚才|刚刚|上一[步个条次])?的?(?:那个|操作|修改)?|改回[去来]",
    ),
    Verb.RETRACT: (r"~never ?mind(?: that)?|nvm|forget (?:it|that)|scratch that|算了[,， ]?(?:不[用要]了)?|当我没说",),
    Verb.LEAD: (
        r"(?:{ASK}) {SPAN} (?:before|ahead of|prior to) {X}(?: to (?P<extra>.+))?",
        r"(?:{ASK}) to (?P<extra>.+?) {SPAN} before {X}",
        r"{SPAN} before {X},? (?:{ASK})(?: to (?P<extra>.+))?",
        r"(?:{X}[,.;]? (?:and )?)??(?:{ASK}) {SPAN} (?:before(?:hand)?|ahead|early|in advance)",
        r"(?:{ASK}) (?:about|of) {X} {SPAN} (?:before(?:hand)?|ahead|early|in advance)",
        r"(?:{ASK}) (?:about|of) {X} {SPAN} before (?:it's due|it starts|that|it)",
        r"提前{时长}{叫}{X}",
        r"(?:{X}[,， ]*)??提前{时长}{叫}",
        r"在?{X}(?:开始)?之?前的?{时长}[,， ]*{叫}(?P<extra>.+)?",
        r"{叫}在?{X}之?前{时长}(?P<extra>.+)?",
    ),
    Verb.LAG: (
        r"(?:{ASK}) {SPAN} after {X} to (?P<extra>.+)",
        r"(?:{ASK}) to (?P<extra>.+?) {SPAN} after {X}",
        r"~在?{X}(?:结束)?之?后的?{时长}[,， ]*{叫}(?P<extra>.+)",
        r"~{X}{时长}[之以]?后[,， ]*{叫}(?P<extra>.+)",
    ),
    Verb.SKIP: (r"skip(?: {X})?", r"(?:跳过|略过) ?{X}?", r"把?{X}先?(?:跳过|略过)(?:一次)?", r"这次不[吃做用]了"),
    Verb.SILENCE: (
        r"(?:stop|quit) reminding me(?: (?:about|of|to) {X})?",
        r"(?:don't|do not|no need to) remind me (?:about|of|to) {X}",
        r"no more reminders? (?:about|for|to) {X}",
        r"no more {X} reminders?",
        r"(?:stop|turn off|switch off|disable|end) (?P<name>.*\b(?:reminders?|alarms?)\b.*)",
        r"~stop {X}",
        r"(?:以后|今后)?(?P<name>.*?)[就都]?(?:别|不要|不用|不必|无需)再?提醒我?(?P<value>.*)",
        r"(?:停止|停掉|关闭|关掉)(?P<name>.*(?:提醒|闹钟).*)",
        r"把?(?P<name>.*(?:提醒|闹钟))(?:停掉|关掉|关了|停了)",
    ),
    Verb.FINISH: (
        r"(?:mark|set) {X} (?:as )?{DONE}",
        r"(?:tick|check|cross) {X} off(?: .*list)?",
        r"(?:(?:i'm |i am )?done(?: with)?|tick off|check off|cross off|mark (?:as )?done)[:,]? {X}",
        r"~(?:i(?:'ve| have)? )?(?:just |already )?(?:finished|completed|did|done) {X}",
        r"~{X}(?:'s| is| are|:|,| -)? (?:all |now )?{DONE}",
        r"~(?:complete|tick) {X}",
        r"~{X} ?[✅✔☑✓]\ufe0f?",
        r"~[✅✔☑✓]\ufe0f? ?{X}",
        r"把?{X}(?:标记?|设置?|改)[为成]?已?(?:完成|做完)",
        r"把?{X}(?:勾掉|划掉|打勾|打钩)",
        r"(?:勾掉|划掉|已完成|完成[:： ]) ?{X}",
        r"~我?(?:已经?)?(?:完成|做完|搞定)了?{X}",
        r"~{X}[,， ]?我?(?:已经?|都)?(?:完成|搞定|[做办弄搞](?:完|好))",
    ),
    Verb.DELETE: (
        r"(?:delete|remove|take|drop) {X} (?:from|off) (?:the |my )?(?P<extra>.+?)",
        r"(?:cancel|delete|del|erase|get rid of|call off)(?: {X})?",
        r"~(?:clear|kill|bin|trash) (?P<name>.+ (?:task|reminder|event)|the (?:task|reminder|event) .+)",
        r"~(?:no need (?:to|for)|(?:i'm|i am|we're) (?:not|no longer) going to|i (?:don't|no longer) have to) {X}",
        r"~(?:remove|drop|scrap|ditch|forget(?: about)?|i (?:don't|do not|no longer) need(?: to)?) {X}",
        r"~{X} (?:is|was|has been|got) (?:cancell?ed|called off|off)",
        r"把?{X}从(?P<extra>.+?)[里中上]?面?{删}",
        r"从(?P<extra>.+?)[里中上]面?{删}{X}",
        r"(?P<extra>.+?(?:清单|列表))[里中上]?面?{删}{X}",
        r"{删}(?:一下)?[:： ]?{X}?",
        r"把{X}给?{删}(?:一下)?",
        r"~{X}[,， ]?(?:帮我|给我|可以)?(?:{删}(?:一下)?|不要|不用|不需要|不用?[去买做办交打开])",
        r"~我?(?:不去|不用|不需要|不想){X}了",
    ),
    Verb.RENAME: (
        r"(?:rename|retitle) {X} (?:to|as) {V}",
        r"call (?:it|that) {V} instead",
        r"change the (?:name|title)(?: of {X})? to {V}",
        r"把?{X}??的?(?:(?:改名|重命名|更名)[为成叫]?|(?:名字|名称|标题)改[为成])[:： ]?{V}",
    ),
    Verb.PRIORITY: (
        r"(?:make|mark|set|change) {X}(?:'s)? (?:priority )?(?:as |to |a )?{LEVEL}(?: priority)?",
        r"~(?:{X} (?:is )?)?{LEVEL} priority",
        r"~{X}(?:'s| is) (?:very |really )?(?P<value>urgent|important)",
        r"~{X}(?:很|非常|比较|特别)(?P<value>紧急|急|重要)",
        r"把?{X}??的?(?:优先级)?(?:设置?|改|标记?|调)[为成到]?{级}(?:优先级)?",
    ),
    Verb.FILE: (
        r"move {X} (?:to|into) (?:the |my )?{V} list",
        r"(?:put|add|stick) {IT} (?:to|on|onto|in|into) (?:the |my )?{V} list",
        r"把?{X}??(?:移|挪|移动)到{V}(?:清单|列表)[里中]?",
        r"把?{IT}(?:添?加|放)[到进入在]{V}(?:清单|列表)[里中]?",
    ),
    Verb.EARLIER: (
        r"(?:bring|move|pull) {X} (?:forward|up|earlier) (?:by )?{SPAN}",
        r"(?:(?:move|make|bring) {X} )?{SPAN} earlier",
        r"把?{X}??(?:提前|提早|往前[挪移调推]){时长}",
        r"~再?早{时长}",
    ),
    Verb.LATER: (
        r"{MOVE} {X} (?:back by|back|by|for) {SPAN}",
        r"(?:(?:{MOVE}|make) {X} )?{SPAN} later",
        r"(?:push back|postpone|delay) {X} (?:by )?{SPAN}",
        r"把?{X}??(?:推迟|延后|延迟|延期|推后|顺延|往后[挪移调推延]){时长}",
        r"~再?[晚迟]{时长}",
    ),
}
_PATTERNS = [
    (verb, template.startswith("~"), re.compile(template.lstrip("~").format_map(_PARTS), re.IGNORECASE))
    for verb, templates in _TEMPLATES.items()
    for template in templates
]
_OPENING = re.compile(
    r"^(?:(?:please|pls|plz|ok(?:ay)?|oh|oops|hey|hmm+|um+|also|and|just|actually|sorry|wait|wrong|my bad|let's|"
    r"(?:can|could|would|will) (?:you|we)|i (?:want|need|'d like) you to)\b[ ,.!]*|"
    r"i(?: want|'d like| would like) to (?=move|reschedule|change|postpone|rename|delete)|我(?:想要?|需?要)(?=[把将])|"
    r"(?:请你?|麻烦你?|帮我|帮忙|能不能|能否|(?:能|可以)(?=[把帮改换挪推])|[嗯哦呃啊]+|那就|"
    r"对了|不好意思|[弄搞]错了|将(?!来|军))[ ,，]*)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:[ ,]+(?:please|pls|thanks|thank you|any ?more|for me|then)|"
    r"[ ,，]*(?:谢谢|好吗|可以吗|行吗|[吧啦呀啊哈])|[ .。!！~～])+$",
    re.IGNORECASE,
)
_POLITE_QUESTION = re.compile(r"(?:please )?(?:can|could|would|will) (?:you|we)\b|能|可以|请|麻烦|帮我", re.IGNORECASE)
_QUESTION = re.compile(
    r"[?？吗呢]$|要不要|是不是|什么$|"
    r"^(?:should|what|when|why|how|did (?:i|you)|is|was|do i)\b",
    re.I,
)
_REQUEST = re.compile(r"^(?!cancel|delete|取消|删).*(?:\bremind me\b|提醒我(?!的))(?!.*的提醒)", re.IGNORECASE)
# These make an order of what would be a report: 帮我把花浇了, "have the car washed".
_URGING = re.compile(
    r"^(?:please|pls|let's|(?:can|could|would|will) you|have (?:the|my|an?))\b|^(?:请|麻烦|帮我|帮忙|去把)|吧[。！!]?$",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|never|almost|nearly|half|if|will)\b|n't|[没别未]|不[要用能想]|快|差不多|一半", re.I)
_MOVE = re.compile(rf"(?:push back|{_PARTS['MOVE']}|make(?= (?:it|that|this|the|my)\b))\b ?(?P<rest>.*)", re.IGNORECASE)
_LINK = re.compile(r"(?:^| )(?:back |forward |over )?(?:to|until|till|for) | ?(?:->|→) ?", re.IGNORECASE)
_OLD_HOUR = re.compile(
    r" from [\d:.]+ ?(?:[ap]m)?(?= to )|"
    r"从(?:[早晚]上|[上中下]午)?[\d一二两三四五六七八九十]+点半?(?=[改换挪移调推提延])",
    re.I,
)
_MOVE_ZH = re.compile(
    rf"把?(?P<name>.*?)的?(?:时间|日期)?{_PARTS['改']}(?:一下|下(?![周个午星礼月])|个)?"
    r"(?:时间了?|[到成为至在]|(?!一点点?$)(?=[今明后周下上早晚\d一二两三四五六七八九十]))"
    r"[,， ]*(?P<value>.*)"
)
_MOVE_ZH_FIRST = re.compile(r"(?:修改|更改|推迟|调整)(?P<name>.+?)(?:的时间)?(?:[到为至](?P<value>.+))?")
_IS_NOW = re.compile(
    r"(?P<name>.+?) (?:is now|(?:has been |was |got |has )?(?:moved|rescheduled) to) (?P<value>.+)", re.I
)
_IS_DUE = re.compile(r"(?P<name>.+?)(?:'s| is) (?:now )?due (?P<value>.+?)(?: now| instead)", re.IGNORECASE)
_COULD_BE = re.compile(r"(?:can|could) (?P<name>.+?) be (?:moved to )?(?P<value>.+?)(?: instead)?\??", re.IGNORECASE)
_REMIND_INSTEAD = re.compile(r"remind me (?:to|about) (?P<rest>.+?) instead(?: of .+)?", re.IGNORECASE)
# These name nothing, so they count only straight after a write.
_PREFERENCES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<value>.+?) (?:would be|is|works) better",
        r"(?:do|how about|what about|i'd (?:rather|prefer)) (?P<value>.+?)(?: instead)?",
        r"not [^,]+(?:,| but) (?P<value>.+)",
        r"(?P<value>[^,]+?),? not .+",
        r"(?P<value>.+?)(?:更好|比较好|更合适|好一?[点些]|截止|到期)",
        r"不是[^,，]+?[,， ]*是(?P<value>.+)",
        r"是(?P<value>.+?)(?:[,， ]*不是.+)?",
    )
]
_CORRECTION = re.compile(
    r"(?:(?:no|nope|actually|sorry|oops|wait(?! an? )|i meant?|it's|it should be|rather|better)\b[ ,.]*|\* ?|"
    r"(?:不对|不是(?=[,， ])|我?说错了|错了|我是说|应该是|还是)[,， ]*是?)+"
    r"(?P<value>.+?)(?: instead)?|(?P<other>.+) instead",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """The words without the politeness around them."""
    text = one_line(text).replace("’", "'")
    if _POLITE_QUESTION.match(text):
        text = text.rstrip("?？吗")
    return _CLOSING.sub("", _OPENING.sub("", text)) if len(text) <= _MOST_CHARS else text


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(plain(text)))


def wishes(text: str) -> Iterator[Wish]:
    """Every way to read the words as a change, the likeliest first."""
    return iter(_all_wishes(text))


@lru_cache(maxsize=64)  # A turn asks about the same message four times or more.
def _all_wishes(text: str) -> tuple[Wish, ...]:
    return tuple(_read_wishes(text))


def _read_wishes(text: str) -> Iterator[Wish]:
    words = plain(text)
    if len(words) > _MOST_CHARS:
        return
    if found := _COULD_BE.fullmatch(words):
        yield Wish(Verb.MOVE, found["name"], found["value"], is_loose=True)
    if is_question(text):
        return
    if found := _REMIND_INSTEAD.fullmatch(words):
        rest = found["rest"]
        for gap in re.finditer(" ", rest):
            yield Wish(Verb.MOVE, rest[: gap.start()], rest[gap.end() :], is_loose=True)
    is_request = _REQUEST.search(words)  # "Remind me to cancel the gym" cancels nothing.
    for verb, is_loose, pattern in _PATTERNS:
        if is_request and verb not in (Verb.LEAD, Verb.LAG, Verb.SILENCE):
            continue
        if found := pattern.fullmatch(words.removesuffix("了")) or pattern.fullmatch(words):
            parts = {name: (part or "").strip(" ,，") for name, part in found.groupdict().items()}
            if verb == Verb.SILENCE:  # Chinese may name the day before the verb, and the thing after it.
                parts["name"] = parts.get("name", "") + parts.pop("value", "")
            if not (is_loose and _NEGATION.search(parts.get("name", ""))):
                yield Wish(verb, is_loose=is_loose, **parts)
    if is_request:
        return
    yield from _moves(words)
    if found := _CORRECTION.fullmatch(_CLOSING.sub("", one_line(text))):
        yield Wish(Verb.MOVE, value=found["value"] or found["other"], is_loose=True)
    for pattern in _PREFERENCES:
        if found := pattern.fullmatch(words):
            yield Wish(Verb.MOVE, value=found["value"], is_loose=True)
    if not (_NEGATION.search(words) or _URGING.search(text)):
        yield Wish(Verb.REPORT, words, is_loose=True)


def edits(text: str) -> Iterator[Wish]:
    """What may follow /edit: a whole sentence, or a name and then its new time, title or priority."""
    yield from (wish for wish in wishes(text) if not wish.is_loose)
    yield from wishes(f"change {text}")
    for link in _LINK.finditer(text):
        yield Wish(Verb.RENAME, text[: link.start()], text[link.end() :])


def _moves(words: str) -> Iterator[Wish]:
    """A title may hold "to" itself, so every place where the name could end is offered."""
    words = _OLD_HOUR.sub("", words)
    if found := _MOVE.fullmatch(words):
        rest = found["rest"]
        for gap in [*_LINK.finditer(rest), *re.finditer(" (?!from )", rest)]:  # "From Monday to Friday" is no span.
            yield Wish(Verb.MOVE, rest[: gap.start()], rest[gap.end() :], is_loose=True)
        if words.lower().startswith("change"):
            for link in _LINK.finditer(rest):
                yield Wish(Verb.RENAME, rest[: link.start()], rest[link.end() :], is_loose=True)
        for link in _LINK.finditer(rest):  # The new time was not understood, so Amaya asks for it.
            yield Wish(Verb.MOVE, rest[: link.start()], is_loose=True)
        if not words.lower().startswith(("make", "put", "set", "snooze")):
            yield Wish(Verb.MOVE, rest, is_loose=not words.lower().startswith(("reschedule", "postpone")))
    for pattern in (_MOVE_ZH, _MOVE_ZH_FIRST, _IS_NOW, _IS_DUE):
        if (found := pattern.fullmatch(words)) and not _NEGATION.search(found["name"]):
            yield Wish(Verb.MOVE, found["name"], (found["value"] or "").removesuffix("了"), is_loose=True)
            if found["value"] and re.search("改[成为]", words):
                yield Wish(Verb.RENAME, found["name"], found["value"], is_loose=True)
            if pattern is _MOVE_ZH and re.search("时间|[到成为至在]", words):
                yield Wish(Verb.MOVE, found["name"], is_loose=True)


def names_a_move(text: str) -> bool:
    return next(_moves(plain(text)), None) is not None
