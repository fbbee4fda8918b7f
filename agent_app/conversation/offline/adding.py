"""Adds tasks from words: "add milk to the shopping list", several lines, and `!high #list 2h`."""

import re
from dataclasses import replace
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import tasks
from agent_app.conversation.offline.change_phrases import is_question, plain
from agent_app.conversation.offline.creating import fields_from_reading, remind
from agent_app.conversation.offline.medicine_words import split_medicine_clause
from agent_app.conversation.offline.subjects import is_pronoun
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line
from tasks_app.models import BuiltInList, Priority, TaskList
from tasks_app.phrases import read_time
from tasks_app.selectors import list_find, list_get
from tasks_app.services import TaskFields, list_ensure, recording

MOST_LINES = 40
_MOST_CHARS = 500
PRIORITIES = {
    **dict.fromkeys(["high", "top", "urgent", "important", "高", "急", "紧急", "重要"], Priority.HIGH),
    **dict.fromkeys(["medium", "normal", "中", "普通"], Priority.MEDIUM),
    **dict.fromkeys(["low", "低"], Priority.LOW),
}
_PRIORITY = re.compile(rf"(?<![a-z])[!！]({'|'.join(PRIORITIES)})(?!\S)", re.IGNORECASE)
_LIST = re.compile(r"(?<![!-~])[#＃]([^\W\d][\w-]*)")
_ESTIMATE = re.compile(
    r"(?<!\bin)(?<!\bevery)(?<!\bat)(?<!\bfor) ~?(?=\d)"
    r"(?:(\d{1,2}(?:\.\d+)?)(?:h|hrs?|小时))?(?:(\d{1,3})(?:m|mins?|分钟))?(?!\S)",
    re.IGNORECASE,
)
_BY_AN_HOUR = re.compile(r"\b(?:by|before) (?:\d|noon|midnight)|[点半分\d][之以]?前", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*•·–☐□]|\[ ?\]|\d{1,2}[.)、）](?!\d))\s*(?:\[ ?\]\s*)?")
_TICKED = re.compile(r"(?:[-*•] ?)?(?:\[[xX]\]|[☑✅✔])")
_CALLED_A_LIST = re.compile(r"(?:\blist|清单|列表)[里中上]?面?$", re.IGNORECASE)
_TO_DO = r"(?:to[ -]?dos?|tasks?|things to do|待办事?项?|任务|要做的事)"
_NO_LIST = re.compile(rf"(?:add(?: these)?|添加|记一下|{_TO_DO}|)", re.IGNORECASE)
_LIST_WORDS = re.compile(
    r"^(?:add to |the |my |添?加到|我的)+|(?: ?\blist|清单|列表|单子)?[里中上]?面?$", re.IGNORECASE
)
_ONTO_LIST = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:add|put|stick) (?P<what>.+) (?:to|on|onto|in) (?P<list>.+)",
        r"add to (?P<list>.+?)[:,] ?(?P<what>.+)",
        r"把?(?P<what>.+?)(?:添?加|放|记|写)[到进入在](?P<list>.+)",
        r"[在往给]?(?P<list>.+?)(?:添加|再?加上|再?加一?[个下]?)[:： ]?(?P<what>.+)",
        r"(?P<list>[^:：]+)[:：] ?(?P<what>.+)",
    )
]
_WE_NEED = re.compile(r"^(?:we|i)(?: need|'re out of|'m out of) (.+?)[,.;] (?:put|add) (?:it|them|some) (.+)", re.I)
_NOT_TO_BE_ADDED = re.compile(r"先?(?:别|不要|不用)(?!针|忘)|.*(?:已经|没有?|忘了)把|.*加[过了].*了$")
_SOME_LIST = re.compile(r"\b(?:same|that|this|other|of the)\b|刚才|[这那]个", re.IGNORECASE)
_ONE_THING = re.compile(r"fish and chips|mac(?:aroni)? and cheese|half and half|sweet and sour|salt and vinegar", re.I)
_ADD = re.compile(
    r"(?:(?:add|create|new|make)(?: an?)?(?: new)? (?:task|to-?do)(?: to| called| for(?= (?:the|my)\b))?[: ]|add[: ]|"
    r"(?:to-?do|task|note) ?:|todo |"
    r"(?:添加|新建|新增|创建|加)一?[个条项]?(?:任务|待办)[:：,， ]?|"
    r"(?:添加(?!剂)|记一下|记下|记一笔)[:：,， ]?|(?:待办|任务)[:： ])"
    r"\s*(?P<what>.+)",
    re.IGNORECASE,
)
# What follows "add" when it is about a sum, some text, or something that is stored already.
_NO_TASK = re.compile(
    r"^(?:(?:an? )?reminder|一?个?提醒|(?:up|more|some more|it|that|this|them|me)\b|an? (?:note|subtask|bit|little)\b)|"
    r"^[\d.]+ ?(?:and|to|plus|\+|minutes?|mins?|hours?)|\bto (?:it|that|this)$|"
    r"\b(?:to|on) (?:the|my|that|this) .*\blist\b|^[这那它]|^太.+了$",
    re.IGNORECASE,
)
_MUST = re.compile(
    r"^(?:i (?:need|have|ought|'ve got) to |i must |need to |remember to |gotta |我?(?:得|需要|记得)|我还?要)", re.I
)
_CHORE = re.compile(
    r"(?:buy|get|call|ring|phone|email|text|pay|book|fix|clean|send|post|order|renew|return|pick up|drop off|write|"
    r"finish|submit|check|wash|collect|print|prepare|review|read|sort|tidy|take|bring|water|feed|file|sign|replace|"
    r"repair|schedule|organi[sz]e|pack|study|practi[sc]e|mow|charge|visit|ask|find|update|change|clear|"
    r"cook|apply|do the)"
    r" (?!me\b|you\b|it\b)\S|去?(?:[买修交寄取订洗写发还办换拿送缴擦做查]|"
    r"打扫|打印|整理|预约|联系|准备|收拾|提交|复习|续|报名|回复|给.+[打发送买回])(?!.*了$).",
    re.IGNORECASE,
)
# "Write a poem" and "check the spelling" read as chores too.
_MAY_BE_FOR_AMAYA = re.compile(
    r"write|check|find|get|review|read|prepare|fix|sort|change|update|clear|schedule|organi|finish|ask|replace|"
    r"去?(?:[写查做换]|整理|准备|回复)",
    re.IGNORECASE,
)


def list_called(words: str) -> TaskList | None:
    name = _LIST_WORDS.sub("", words.strip())
    return list_find(words) or list_find(name) or list_find(f"{name}清单") or list_find(f"{name} list")


def list_named(words: str, now: datetime) -> TaskList:
    """Makes it if need be."""
    name = _LIST_WORDS.sub("", words.strip())
    return list_called(words) or list_ensure(name=name[:1].upper() + name[1:], now=now)


def chore_in(text: str) -> str:
    """The task that the words may be, such as "Buy milk". Empty if they read as chat."""
    words, duty = _MUST.subn("", plain(text))
    return words if len(words) <= 100 and not is_question(text) and (duty or _CHORE.match(words)) else ""


def add_as_asked(action: Action, text: str, *, asked_at: datetime) -> bool:
    """Whether the words plainly asked for a task."""
    if is_question(text) or len(text) > _MOST_CHARS:
        return False
    if onto := items_for_list(text):
        name, items = onto
        for item in items:
            add_task(action, item, asked_at=asked_at, list_name=name)
    elif title := task_asked_for(text):
        add_task(action, title, asked_at=asked_at)
    elif has_marks(text):
        add_task(action, plain(text), asked_at=asked_at)
    else:
        return False
    return True


def items_for_list(text: str) -> tuple[str, list[str]] | None:
    """The list's name and what goes on it. One that does not exist yet must be called a list."""
    words = plain(", ".join(_lines_of(text)))
    if len(words) > _MOST_CHARS or _NOT_TO_BE_ADDED.match(words):
        return None
    words = _WE_NEED.sub(r"add \1 \2", words)
    for found in filter(None, (pattern.fullmatch(words) for pattern in _ONTO_LIST)):
        name = found["list"]
        if is_pronoun(found["what"]) or (_SOME_LIST.search(name) and not list_called(name)):
            return None
        if list_called(name) or re.fullmatch(_TO_DO, name, re.IGNORECASE) or _CALLED_A_LIST.search(name):
            return name, _items(found["what"])
    return None


def task_asked_for(text: str) -> str:
    asked = _ADD.fullmatch(plain(text))
    return asked["what"] if asked and not _NO_TASK.search(asked["what"]) else ""


def has_marks(text: str) -> bool:
    """A hashtag alone may as well end a remark, so it needs a chore or a list that exists."""
    words = plain(text)
    if _PRIORITY.search(words):
        return True
    tag, length = _LIST.search(words), _ESTIMATE.search(words)
    if length and re.search(r"\bdue\b", words, re.IGNORECASE):  # A deadline does not last, so that is an estimate.
        return True
    return bool((tag and (length or list_called(tag[1]))) or ((tag or length) and chore_in(_without_time(words))))


def _without_time(words: str) -> str:
    reading = read_time(words, now=timezone.localtime())
    return reading.rest if reading.at else words


def to_dos_listed(text: str) -> list[str]:
    """The lines, if they can only be things to do: chores, or anything under the name of a list."""
    heading, lines = _split_heading([_unbulleted(line) for line in _lines_of(text)])
    if heading is not None:
        return lines if _names_a_list(heading) else []
    chores = [chore_in(_without_time(line)) for line in lines]
    return lines if all(chore and not _MAY_BE_FOR_AMAYA.match(chore) for chore in chores) else []


def add_lines(action: Action, text: str, *, asked_at: datetime, is_sure: bool = False) -> bool:
    """Whether the lines were a list of things to do, rather than one request or a paragraph of chat."""
    lines = _lines_of(text)
    if len(lines) < 2:
        return False
    heading, lines = _split_heading(lines)
    if heading is None and _opens_with_a_title(lines, is_sure=is_sure):
        heading, *lines = lines
    if heading and read_time(heading, now=timezone.localtime(asked_at)).intent == "reminder":
        lines, heading, is_sure = [f"{heading} {_unbulleted(line)}" for line in lines], None, True
    is_list = heading is not None and (_names_a_list(heading) or bool(re.search("list|清单|列表", heading)))
    if not (is_sure or is_list or all(_is_item(line, asked_at) for line in lines)):
        return False
    if not (lines := [line for line in lines if not _TICKED.match(line)]):
        raise InvalidInput(_("All of those are ticked off already, so I added nothing."))
    if len(lines) > MOST_LINES:
        raise InvalidInput(_("I added nothing. Send at most %(count)d lines at a time.") % {"count": MOST_LINES})
    day = heading if heading and read_time(heading, now=timezone.localtime(asked_at)).at else ""
    for line in map(_unbulleted, lines):
        title = asked["what"] if (asked := _ADD.fullmatch(line)) else line
        add_task(action, f"{day} {title}".strip(), asked_at=asked_at, list_name="" if day else heading or "")
    return True


def add_task(action: Action, line: str, *, asked_at: datetime, list_name: str = "", notes: str = "") -> None:
    """Words that hold no clear time are kept as they are. With no list named, all but a medicine go in the Inbox."""
    line, fields, tag = without_marks(line)
    reading = read_time(line, now=timezone.localtime(asked_at))
    if reading.intent == "reminder" and not (fields or tag or list_name or notes) and reading.at:
        remind(action, reading, asked_at=asked_at)
        return
    with recording() as made:
        name = tag or list_name
        is_unnamed = _NO_LIST.fullmatch(_LIST_WORDS.sub("", name))
        fields["task_list"] = list_get(BuiltInList.INBOX) if is_unnamed else list_named(name, action.now)
    fields["content"] = notes
    if reading.passed:  # A task may be overdue from the start, but nobody can be reminded in the past.
        reading = replace(reading, at=reading.passed, intent=None)
    if reading.at and one_line(reading.rest):
        is_routine = reading.recurrence_rule and isinstance(reading.at, datetime) and not reading.end_at
        is_work = "estimated_duration_minutes" in fields or _BY_AN_HOUR.search(line)
        if is_routine and not is_work and reading.intent in (None, "errand"):
            reading = replace(reading, intent="reminder")  # As a deadline, it would ring ahead of its hour.
        fields = fields_from_reading(reading) | fields
        if is_unnamed and fields["is_medicine"] and fields["recurrence_rule"]:
            fields["task_list"] = list_get(BuiltInList.ROUTINE)
        tasks.create(action, fields, earlier=made, asked_at=asked_at, alternative=reading.alternative)
        return
    fields["title"], is_medicine = split_medicine_clause(line)
    fields["is_medicine"] = bool(is_medicine)
    doubt = _("No time was set. %(why)s") % {"why": reading.declined} if reading.declined else ""
    tasks.create_untimed(action, fields, remark=doubt, earlier=made)


def without_marks(line: str) -> tuple[str, TaskFields, str]:
    """The rest of the line, what its marks say, and its list."""
    fields = TaskFields()
    if priority := _PRIORITY.search(line):
        fields["priority"], line = PRIORITIES[priority[1].lower()], _cut(line, priority)
    if tag := _LIST.search(line):
        line = _cut(line, tag)
    if length := _ESTIMATE.search(line):
        fields["estimated_duration_minutes"] = round(float(length[1] or 0) * 60) + int(length[2] or 0)
        line = _cut(line, length)
    return line, fields, tag[1] if tag else ""


def _cut(line: str, found: re.Match[str]) -> str:
    return one_line(f"{line[: found.start()]} {line[found.end() :]}")


def _items(words: str) -> list[str]:
    """We take "milk and cheese" for two things, but "wash and dry the sheets" for one."""
    parts = re.split(r"\s*[,，、]\s*(?:and )?", words)
    pair = re.split(r" and |(?<=.)(?:和|还有)", parts[-1], maxsplit=1)
    are_names = all(len(side.split()) <= 2 and len(side) <= (30 if side.isascii() else 5) for side in pair)
    if (len(parts) > 1 or (are_names and not chore_in(words))) and not _ONE_THING.search(parts[-1]):
        parts[-1:] = pair
    return [part for part in parts if part]


def _lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _split_heading(lines: list[str]) -> tuple[str | None, list[str]]:
    return (lines[0].rstrip(":： "), lines[1:]) if lines[0].endswith((":", "：")) else (None, lines)


def _opens_with_a_title(lines: list[str], *, is_sure: bool) -> bool:
    """A checklist's title and a formatted heading have no colon."""
    if _BULLET.match(lines[0]) or _ADD.fullmatch(lines[0]) or chore_in(_without_time(lines[0])):
        return False
    is_list_name = bool(_CALLED_A_LIST.search(lines[0])) and not items_for_list(lines[0])
    return (is_sure and is_list_name) or (all(map(_BULLET.match, lines[1:])) and (is_sure or is_list_name))


def _names_a_list(heading: str) -> bool:
    return bool(_NO_LIST.fullmatch(heading) or list_called(heading))


def _unbulleted(line: str) -> str:
    return line[bullet.end() :] if (bullet := _BULLET.match(line)) else line


def _is_item(line: str, asked_at: datetime) -> bool:
    if _BULLET.match(line) or chore_in(line) or _ADD.fullmatch(line) or _PRIORITY.search(line) or _LIST.search(line):
        return True
    reading = read_time(line, now=timezone.localtime(asked_at))
    return bool(reading.at and reading.rest and (reading.intent or chore_in(reading.rest)))
