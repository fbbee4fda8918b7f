"""Which task or reminder the user means: by its name, by its time, or by pointing at it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.numbers import id_listed
from agent_app.conversation.offline.change_phrases import is_question
from agent_app.conversation.offline.tracking_phrases import is_in_the_past, stems
from agent_app.conversation.user_input import earlier_version, reminders_replied_to
from agent_app.models import ConversationMessage, InboxEntry, Receipt
from amaya_site.text import has_chinese
from amaya_site.times import When, instant, local_day
from schedule_app.models import OutboxMessage, ScheduleItem
from schedule_app.reminders.selectors import (
    bundle_deliveries,
    last_shown_delivery,
    reminders_awaiting_answer,
    reminders_open,
)
from schedule_app.states import Status
from tasks_app.models import Task, TaskKind
from tasks_app.occurrences import Occurrence, upcoming_occurrences
from tasks_app.outcomes import owed_occurrence
from tasks_app.phrases import read_time
from tasks_app.selectors import open_tasks

Subject = Task | ScheduleItem  # The item is a reminder that stands alone.

_PRONOUN = re.compile(
    r"(?:it|them|(?:that|this|the last|the)(?: (?:one|reminder|task|event|time))?|"
    r"它|(?:刚才|刚刚)?的?[这那][个条次项件]?(?:提醒|任务|事)?|刚才的|上一[个条]|提醒)?",
    re.IGNORECASE,
)
_BOTH = re.compile(
    r"(?:them )?both(?: of (?:them|those))?(?: \w+s)?|[这那]?(?:两[个条项件]|俩)(?:提醒|任务)?都?", re.IGNORECASE
)
_ALL_OF_THEM = re.compile(r"(?:them )?all(?: of (?:them|those))?|全部|全?都", re.IGNORECASE)
_GENERIC = re.compile(
    r"\b(?:reminders?|alarms?|tasks?|events?|appointments?|appt|deadline|one|about|that|this|with|on|at|"
    r"(?:is )?due(?: date)?)\b|'s\b|截止(?:日期|时间)?|到期|"
    r"[这那][个条项件]|我的|提醒|闹钟|任务|日程|预约|关于|的事|[的把]",
    re.IGNORECASE,
)
_THIS_TIME = re.compile(
    r"\b(?:(?:for )?this (?:week|time|once)|(?:just )?once|the next)\b|这周|本周|这一?次|下一?次", re.I
)
PAST_TENSE = re.compile(
    r"ed\b|\b(?:bought|paid|sent|took|did|made|wrote|got|fed|read|went|put|ran|rang|met|sold)\b|[了啦已刚]", re.I
)
_ASPECT = re.compile(r"\b(?:i've|i|have|just|already|now|both)\b|已经|刚刚|提(?=交)|[我已刚了啦过完好都给去把]", re.I)
# "Mum called" and 妈妈给我打电话了 tell of what someone else did.
_BY_ANOTHER = re.compile(
    r"^(?!(?:i've|i|have|just|already|now|\s)*\w+(?:ed|ang)\b).*\b(?:called|rang|phoned|texted|emailed|visited|asked)\b|"
    r"\bme\b|[给跟找向]我|^刚?[^我已刚给]+刚?(?:打|来|发)[了过来]?(?:电话|消息|微信)",
    re.IGNORECASE,
)
_SAME_VERB = re.compile(r"\b(?:rang|ring|phoned?)\b", re.IGNORECASE)
_ANY_VERB = re.compile(r"^(?:finish|complete|do|get|sort out) | done$|^(?:完成|搞定)|[做弄][完好]|[完好]$", re.I)
_AND = re.compile(r",? and |, ?| & |[和跟、，]|还有|以及", re.IGNORECASE)
_ASKS_TO_SEE = re.compile(
    r"/(?:tasks|today|week|reminders|routines)|(?:show|list)\b|看看|.*(?:几点|哪天|什么时候)", re.I
)
_JUST_SAID = timedelta(minutes=30)
_STILL_IN_VIEW = timedelta(hours=12)


@dataclass(frozen=True)
class Match:
    subjects: list[Subject]
    day: date | None = None  # "Tomorrow's pills" means one occurrence of a series.
    is_once: bool = False
    is_each: bool = False  # Several were named, and all are meant.


def is_pronoun(name: str) -> bool:
    return bool(_PRONOUN.fullmatch(name.strip()))


def find(name: str, incoming: Incoming) -> Match:
    """Everything that fits equally well, so that the caller can ask rather than guess."""
    if _BOTH.fullmatch(name.strip()) and len(pair := _pair_meant(name, incoming)) == 2:
        return Match(pair, is_each=True)
    match = _find_one(name, incoming)
    return match if match.subjects else _each([_find_one(part, incoming) for part in _AND.split(name) if part.strip()])


def means_all(name: str, choices: list[Subject]) -> bool:
    return bool(_ALL_OF_THEM.fullmatch(name) or (_BOTH.fullmatch(name) and len(choices) == 2))


def _pair_meant(name: str, incoming: Incoming) -> list[Subject]:
    """Those that "both calls" names. A bare "both" means those in the last reply, or else in view."""
    candidates = _open_subjects(incoming.sent_at)
    if title_words(kind := re.sub(r"(?i)\b(?:both|of|them|those)\b|[两俩都][个条项件]?|[这那]", " ", name)):
        return called(kind, candidates)
    replies = ConversationMessage.objects.filter(role=ConversationMessage.Role.ASSISTANT).exclude(content="")
    last = replies.filter(at_utc__gte=incoming.sent_at - _JUST_SAID).last()
    is_latest = last and not Receipt.objects.filter(created_at_utc__gte=last.turn.started_at_utc).exists()
    if last and is_latest and not incoming.reply_to_id:
        return [one for one in candidates if _folded(one.title) in _folded(last.content)]
    return in_view(incoming)


def _each(matches: list[Match]) -> Match:
    """Nothing, unless each name in a series is one thing and no more."""
    if len(matches) < 2 or any(len(match.subjects) != 1 or match.is_once for match in matches):
        return Match([])
    return Match(list(dict.fromkeys(match.subjects[0] for match in matches)), is_each=True)


def _find_one(name: str, incoming: Incoming) -> Match:
    now = incoming.sent_at
    if is_pronoun(name):
        return Match(in_view(incoming), is_once=bool(_THIS_TIME.search(name)))
    if listed := id_listed(name, incoming):
        return Match(_by_id([listed]))
    candidates = _open_subjects(now)
    if found := called(name, candidates):
        return Match(found)
    shorter, once = _THIS_TIME.subn("", name)
    reading = read_time(
        re.sub(r"'s\b", "", re.sub(r"(?i)tonight(?:'s)?|今晚的", "today ", shorter)), now=timezone.localtime(now)
    )
    at = None if reading.recurrence_rule else reading.at or reading.passed
    if not (at or once):
        return Match([])
    rest = reading.rest if at else shorter
    if title_words(rest):
        candidates = called(rest, candidates)
    elif not at:
        candidates = in_view(incoming)
    if not at:
        return Match(candidates, is_once=True)
    return Match([one for one in candidates if _falls_on(one, at, reading.alternative)], _day(at), is_once=True)


def called(name: str, candidates: list[Subject]) -> list[Subject]:
    """The whole title outranks a part of it. Chinese may also leave characters out: 妈妈电话."""
    if exact := [one for one in candidates if _folded(one.title) == _folded(name)]:
        return exact
    if not (wanted := title_words(name)):
        return []
    titles = [(one, title_words(one.title)) for one in candidates]
    fitting = [(one, words) for one, words in titles if wanted <= words]
    runs = re.findall(r"[\u4e00-\u9fff]+", _GENERIC.sub(" ", name))
    return (
        [one for one, words in fitting if words == wanted]
        or [one for one, _ in fitting if all(run in one.title for run in runs)]
        or [one for one, _ in fitting]
    )


def task_restated(title: str, now: datetime) -> Task | None:
    """The one open task that the title would repeat: "finish the tax return" for "Submit the tax return"."""
    single = [task for task in open_tasks(now=now) if not (task.is_series or task.is_reminder_only)]
    found = called(_ANY_VERB.sub("", title), [task for task in single if task.kind != TaskKind.EVENT])
    return found[0] if len(found) == 1 and isinstance(found[0], Task) else None


def reported_done(text: str, now: datetime) -> Match:
    """Those whose titles the words repeat in the past tense: "called Mum", 邮票买好了."""
    if not PAST_TENSE.search(text) or _BY_ANOTHER.search(text):
        return Match([])
    titles = [(one, deed_of(one.title)) for one in _open_subjects(now) if is_in_the_past(text, one.title)]
    things, purchases = re.subn(r"\b(?:bought|got)\b|买到?", " ", text, flags=re.IGNORECASE)

    def titled(*deeds: set[str]) -> Match:
        return Match([one for one, words in titles if words and words in deeds])

    match = titled(deed_of(text), deed_of(things))
    if match.subjects or not purchases:
        return match
    return _each(
        [titled(deed_of(thing), deed_of(f"buy {thing}"), deed_of(f"买{thing}")) for thing in _AND.split(things)]
    )


def deed_of(text: str) -> set[str]:
    return title_words(_SAME_VERB.sub("call", _ASPECT.sub(" ", text)))


def in_view(incoming: Incoming) -> list[Subject]:
    """What the message replied to is about, or else whatever was written or rang last."""
    if incoming.reply_to_id:
        ids = [sent.item_id for sent in reminders_replied_to(incoming)] or _subject_ids(receipts_replied_to(incoming))
        return _by_id(ids)
    since = incoming.sent_at - _STILL_IN_VIEW
    receipt = Receipt.objects.filter(created_at_utc__gte=since).exclude(subject_id="").order_by("pk").last()
    shown = last_shown_delivery()
    if shown and shown.sent_at_utc and shown.sent_at_utc > (receipt.created_at_utc if receipt else since):
        return _by_id([sent.item_id for sent in bundle_deliveries(shown.bundle_id)])
    if not receipt or _has_looked_elsewhere(receipt.created_at_utc, incoming):
        return []
    return _by_id(_subject_ids(sheet_of(receipt)))


def _has_looked_elsewhere(since: datetime, incoming: Incoming) -> bool:
    """After "when is the dentist?", "it" is no longer what was written before."""
    between = InboxEntry.objects.filter(received_at_utc__gt=since, sent_at_utc__lt=incoming.sent_at)
    said = [Incoming.from_json(entry.content).text for entry in between.exclude(external_id=incoming.external_id)]
    return any(is_question(text) or _ASKS_TO_SEE.match(text) for text in said)


def just_rung(now: datetime) -> list[Subject]:
    """Reminders of the last hour that have had no answer."""
    recent = reminders_awaiting_answer().filter(last_reminded_at_utc__gte=now - timedelta(hours=1))
    return _by_id([item.pk for item in recent[:3]])


def sheet_of(receipt: Receipt) -> QuerySet[Receipt]:
    return Receipt.objects.filter(sheet=receipt.sheet) if receipt.sheet else Receipt.objects.filter(pk=receipt.pk)


def receipts_replied_to(incoming: Incoming) -> QuerySet[Receipt]:
    """A reply to one's own request counts as a reply to its receipt."""
    shown = OutboxMessage.objects.filter(message_id=incoming.reply_to_id, key__startswith="receipts:").first()
    if shown:
        return Receipt.objects.filter(sheet=shown.key.removeprefix("receipts:").partition("+")[0])
    request = earlier_version(incoming.reply_to_id)
    return Receipt.objects.filter(sheet=request.turn_id) if request and request.turn_id else Receipt.objects.none()


def time_of(subject: Subject, now: datetime) -> When | None:
    if isinstance(subject, ScheduleItem):
        return subject.due_at
    owed = owed_occurrence(subject, now=now) if subject.is_series else None
    return owed.at if owed else subject.anchor


def occurrence_on(task: Task, day: date) -> Occurrence | None:
    first = next(upcoming_occurrences(task, since=instant(day)), None)
    return first if first and _day(first.at) == day else None


def _open_subjects(now: datetime) -> list[Subject]:
    return [*reminders_open().filter(task=None), *open_tasks(now=now)]


def _subject_ids(receipts: QuerySet[Receipt]) -> list[str]:
    return list(receipts.order_by("pk").values_list("subject_id", flat=True))


def _by_id(ids: list[str]) -> list[Subject]:
    items = [item.task or item for item in ScheduleItem.objects.filter(pk__in=ids).order_by("pk")]
    found: list[Subject] = [*items, *Task.objects.filter(pk__in=ids).order_by("pk")]
    return [
        one
        for one in dict.fromkeys(found)
        if (one.is_open if isinstance(one, Task) else one.acknowledgment_status != Status.CANCELLED)
    ]


def _falls_on(subject: Subject, at: When, alternative: datetime | None) -> bool:
    if isinstance(subject, Task) and subject.is_series:
        occurrence = occurrence_on(subject, _day(at))
        own = occurrence.at if occurrence else None
    else:
        own = subject.anchor if isinstance(subject, Task) else subject.due_at
    if own is None:
        return False
    return own in (at, alternative) if isinstance(at, datetime) else _day(own) == at


def _day(when: When) -> date:
    return local_day(when, timezone.get_current_timezone())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" \"'“”「」")


def title_words(text: str) -> set[str]:
    """Stems for English, and single characters for Chinese."""
    text = _GENERIC.sub(" ", _folded(text))
    return stems(re.sub(r"([\u4e00-\u9fff])", r" \1 ", text) if has_chinese(text) else text)
