"""With no model: "pause the pills until Friday", 恢复所有提醒, "stop asking"."""

import re
from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import doses, pauses
from agent_app.actions.receipts import close_button
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from amaya_site.times import When
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from tasks_app.models import Task, TaskStatus
from tasks_app.pauses import Pause
from tasks_app.phrases import read_time
from tasks_app.services.pausing import pause_between

_PAUSE_EN = re.compile(
    r"(?:please )?pause (?P<what>.+?)(?: (?:from|starting) (?P<since>.+?))?"
    r"(?: (?:until|till|through|to) (?P<until>.+)| for (?P<length>.+ (?:hour|day|week|month)s?))?"
)
_LENGTH_ZH = r"[\d一二两三四五六七八九十半]+个?(?:小时|天|周|星期|月)"
_PAUSE_ZH = re.compile(
    rf"(?:请|帮我|先)*(?:从(?P<since>.+?)(?:起|开始))?(?:把?(?P<before>[^，,]{{1,20}}?)先?)??暂停(?P<what>.*?)[，, ]*"
    rf"(?:直?到(?P<until>.+?)(?:为止)?|(?P<length>{_LENGTH_ZH}))?"
)
_RESUME = re.compile(r"(?:please |请|帮我)?(?:(?:resume|unpause)\b|恢复|取消暂停) ?(?P<what>.*)")
_RESUME_LAST = re.compile(r"(?:请|帮我)?(?:把(?P<what>.{1,20}?)(?:(?<!药)都)?|全部|全都|都)恢复吧?")
_STOP = re.compile(
    r"(?:please )?stop (?:asking|nagging)(?: me)?(?: about (?P<what>.+))?|(?:别|不要|不用)再?[催问]我?了?"
)
_EVERYTHING = re.compile(
    r"(?:everything|all(?: (?:my |the )?(?:reminders|tasks|routines))?|(?:所有|全部|一切)的?(?:提醒|任务)?)"
)
_MEDICINES = re.compile(
    r"(?P<all>all (?:of )?|所有|全部)?(?:my |the |的)?"
    r"(?P<word>(?P<plural>pills|meds|medicines|medications|tablets)|pill|medicine|medication|[吃服用]?药物?)"
    r"(?:提醒)?(?P<each>全?都)?"
)
_FILLER = re.compile(r"^(?:the|my) | (?:reminders?|list)$|的?(?:提醒|清单)$")
_MOST_NAMED = 8


def silence_as_asked(action: Action, incoming: Incoming) -> bool:
    """Whether the words were about a pause, or the end of a nag."""
    text = " ".join(incoming.text.lower().split()).rstrip(".!。！")
    if len(text) > 200 or re.search("remind me|提醒我|[?？吗]$|(?:不要|别|不用)暂停", text):
        return False
    if found := _STOP.fullmatch(text):
        doses.stop_asking(action, _nagging(incoming, found["what"], action.now))
    elif found := _RESUME.fullmatch(text) or _RESUME_LAST.fullmatch(text):
        paused = pauses.paused_among(Task.objects.all(), action.now)
        if paused and found["what"]:
            paused = tasks_called(found["what"], paused, others=pauses.routines_among(Task.objects.all(), action.now))
        pauses.resume(action, paused)
    elif found := _PAUSE_EN.fullmatch(text) or _PAUSE_ZH.fullmatch(text):
        _pause(action, found.groupdict(), incoming.sent_at)
    else:
        return False
    return True


def tasks_called(words: str, tasks: list[Task], *, others: Sequence[Task] = ()) -> list[Task]:
    """Everything, one task, the medicines, or a list. It never guesses between several.

    Words that name one of `others` are not taken for the next best of `tasks`.
    """
    if _EVERYTHING.fullmatch(words):
        return tasks
    name, known = _FILLER.sub("", words.strip()).strip(), list(dict.fromkeys([*tasks, *others]))
    named = (
        [task for task in known if task.title.lower() == name]
        or _medicines_called(name, tasks, known)
        or [task for task in tasks if name in (task.task_list.name.lower(), task.task_list.label.lower())]
    )
    found = [task for task in tasks if (task in named if named else name and name in task.title.lower())]
    if not found or (len(found) > 1 and not named):
        raise InvalidInput(_("I changed nothing, because I cannot tell which task you mean. Give its whole title."))
    return found


def _medicines_called(name: str, tasks: list[Task], known: list[Task]) -> list[Task]:
    """A title that holds the word wins. Only "all" or a plural means several, and 药 has no plural."""
    if not (said := _MEDICINES.fullmatch(name)):
        return []
    medicines = [task for task in tasks if task.is_medicine]
    if said["all"] or said["each"]:
        return medicines
    titled = [task for task in known if re.search(rf"(?<![a-z]){said['word']}(?![a-z])", task.title.lower())]
    titled = [task for task in titled if task.is_medicine] or titled
    if said["plural"] and len(titled) != 1:
        return medicines
    if len(fitting := [task for task in titled if task in tasks] or titled or medicines) > 1:
        which = _("I changed nothing, because that fits several: %(titles)s. Name one, or say “all my medicines”.")
        raise InvalidInput(which % {"titles": " · ".join(shorten(task.title, 40) for task in fitting[:_MOST_NAMED])})
    return fitting


def _pause(action: Action, said: dict[str, str | None], sent_at: datetime) -> None:
    what, length = said["what"] or said.get("before") or "", said["length"]
    since = _time(said["since"], sent_at)
    span = pause_between(since, _time(said["until"], sent_at), now=action.now)
    if length:
        end = _time(f"in {length}" if length.isascii() else f"{length}后", span.since)
        assert end
        end = end if isinstance(end, datetime) else datetime.combine(end, timezone.localtime(span.since).time())
        span = pause_between(since, end, now=action.now)
    tasks = tasks_called(what, pauses.routines_among(Task.objects.all(), action.now))
    if _EVERYTHING.fullmatch(what) and (lines := pauses.silenced_medicines(tasks, span)):
        _ask_first(lines, span, action.now)
    else:
        pauses.pause(action, tasks, span)


def _ask_first(lines: list[str], span: Pause, now: datetime) -> None:
    times = now.timestamp() + 1, span.since.timestamp(), span.until.timestamp() if span.until else 0
    confirm = Button(_("✅ Confirm"), ":".join(["pause_all", *(str(int(at)) for at in times)]))
    text = "\n".join([_("⚠️ This is not done yet. It needs your tap:"), *(f"• {line}" for line in lines)])
    outbox.post(Outgoing.plain(text, [[confirm, close_button()]]))


def _time(words: str | None, now: datetime) -> When | None:
    if not words or words in ("further notice", "i say so"):
        return None
    reading = read_time(words, now=timezone.localtime(now))
    if reading.rest or not (when := reading.at or reading.passed):
        raise InvalidInput(_("I changed nothing, because I cannot read “%(words)s” as a time.") % {"words": words})
    return when


def _nagging(incoming: Incoming, what: str | None, now: datetime) -> Task:
    nagging = Task.objects.filter(status=TaskStatus.TODO, nag_every_minutes__isnull=False)
    if what:
        named = tasks_called(what, list(nagging), others=pauses.routines_among(Task.objects.all(), now))
        nagging = nagging.filter(pk__in=[task.pk for task in named])
    elif incoming.reply_to_id and (replied := reminders_replied_to(incoming)):
        nagging = nagging.filter(pk=replied[0].item.task_id or "")
    if task := nagging.order_by("-exceptions__rang_at_utc").first():
        return task
    raise InvalidInput(_("Nothing is nagging you, so I changed nothing."))
