"""Questions about what is stored: "list my reminders", "what's on Thursday?", 看看购物清单."""

import re
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.days import days_listing
from agent_app.conversation.listings.numbers import listing_key
from agent_app.conversation.listings.paging import closable
from agent_app.conversation.listings.reminders import reminders_listing
from agent_app.conversation.listings.tasks import tasks_listing
from agent_app.conversation.offline import subjects
from agent_app.conversation.offline.adding import list_called
from agent_app.conversation.offline.change_phrases import plain
from agent_app.conversation.offline.earlier_messages import entry_before
from agent_app.toolkit.action import Action
from amaya_site.text import when_text
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.reminders.selectors import last_shown_delivery
from tasks_app.phrases import read_time

_MOST_CHARS = 100
_JUST_ASKED = timedelta(minutes=30)
_ASKS = re.compile(
    r"^(?:what|which|show|list|see|view|anything|any|do i have|am i|my)\b|"
    r"[看查列]|显示|哪些|什么|啥|[?？吗]$|^我的",
    re.I,
)
_FRAME = re.compile(
    r"\b(?:what's|whats|what|which|show|list|see|view|me|my|all|the|do|does|i|have|got|are|is|there|on|in|for|to|any|"
    r"anything|open|pending|upcoming|current|set|left|need|look|like|due|coming|up|planned|happening|am|doing|free|busy)\b|"
    r"查看|查询|显示|列出|一下|所有|全部|哪些|什么|现在|目前|有空|没做完?|未完成|还[有要]|[看查列我的有都啥要干做吗呢里设了?？]",
    re.IGNORECASE,
)
_REMINDERS = re.compile(r"reminders?|alarms?|提醒(?:列表)?|闹钟", re.IGNORECASE)
_TASKS = re.compile(r"tasks?|everything|overdue|逾期|to-?dos?|(?:任务|待办)(?:事项|列表|清单)?", re.IGNORECASE)
_AGENDA = re.compile(r"schedule|agenda|calendar|plans?|安排|日程|计划|事情?", re.IGNORECASE)
_WHEN_IS = re.compile(
    r"(?:when|what time)(?:'s| is| are) (.+?)\??|(.+?)是?(?:什么时候|几点|哪天)(?:截止|到期|开始)?[?？]?", re.IGNORECASE
)
_IS_SET = re.compile(
    r"(?:do i have|is there|did i set) an? reminder (?:for|about|to) (.+?)\??|有没?有?(.+?)的提醒吗?[?？]?", re.I
)
_WEEK = re.compile(
    r"(?:(?:this |the )?week|[这本]个?(?:周|星期|礼拜))|(?P<next>next week|下个?(?:周|星期|礼拜))", re.IGNORECASE
)


def listing_asked_for(action: Action, incoming: Incoming) -> bool:
    words = plain(incoming.text)
    if len(words) <= _MOST_CHARS and (listing := _when_is(words, incoming) or _listing(words, incoming.sent_at)):
        outbox.post(closable(listing), key=listing_key(listing, incoming))
        return True
    return False


def asks_for_a_listing(incoming: Incoming) -> bool:
    """Leaves out "what should I do?", which may ask for advice."""
    words = plain(incoming.text)
    return len(words) <= _MOST_CHARS and bool(_topic(words) and _listing(words, incoming.sent_at))


def just_asked_about(incoming: Incoming) -> list[subjects.Subject]:
    """The one thing that the message before asked the time of, unless something has rung since."""
    before = None if incoming.reply_to_id else entry_before(incoming)
    if not before or incoming.sent_at - before.sent_at_utc > _JUST_ASKED:
        return []
    question = Incoming.from_json(before.content)
    if not (asked := _WHEN_IS.fullmatch(plain(question.text))):
        return []
    match, shown = subjects.find(asked[1] or asked[2], question), last_shown_delivery()
    has_rung = shown and shown.sent_at_utc and shown.sent_at_utc > before.received_at_utc
    return match.subjects if len(match.subjects) == 1 and not (match.is_once or has_rung) else []


def days_named(words: str, now: datetime) -> tuple[date, int] | None:
    """The first day and how many, if the words are a day or a week and nothing else."""
    today = timezone.localdate(now)
    if week := _WEEK.fullmatch(words):
        left = 7 - today.weekday()
        return (today + timedelta(days=left), 7) if week["next"] else (today, left)
    reading = read_time(words, now=timezone.localtime(now))
    if reading.rest or reading.recurrence_rule or not (at := reading.at or reading.passed):
        return None
    return at.date() if isinstance(at, datetime) else at, 1


def _listing(words: str, now: datetime) -> Outgoing | None:
    if not (_ASKS.search(words) or _REMINDERS.fullmatch(words) or _TASKS.fullmatch(words)):
        return None
    topic = _topic(words)
    if topic.lower() in ("buy", "买") and (shopping := list_called("shopping") or list_called("购物")):
        return tasks_listing("1", now, task_list=shopping)
    if topic.lower() in ("next", "接下来"):
        return days_listing(timezone.localdate(now), 2, now=now)
    if _REMINDERS.fullmatch(topic):
        return reminders_listing("1", now)
    if _TASKS.fullmatch(topic) or (not topic and re.search(r"to.?do|list|[做干]", words, re.IGNORECASE)):
        return tasks_listing("1", now)
    if topic and (task_list := list_called(topic)):
        return tasks_listing("1", now, task_list=task_list)
    day = _AGENDA.sub("", _TASKS.sub("", _REMINDERS.sub("", topic))).replace("'s", "").strip()
    if days := days_named(day, now) if day else (timezone.localdate(now), 1) if topic else None:
        return days_listing(*days, now=now)
    return None


def _topic(words: str) -> str:
    return " ".join(_FRAME.sub(" " if words.isascii() else "", words).split())


def _when_is(words: str, incoming: Incoming) -> Outgoing | None:
    if not (asked := _WHEN_IS.fullmatch(words) or _IS_SET.fullmatch(words)):
        return None
    found = subjects.find(asked[1] or asked[2], incoming).subjects[:8]
    times = [(one.title, subjects.time_of(one, incoming.sent_at)) for one in found]
    lines = [f"{title} · {when_text(at) if at else _('No time is set')}" for title, at in times]
    return Outgoing.plain("\n".join(lines)) if lines else None
