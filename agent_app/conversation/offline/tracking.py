"""Stock, habits and the record for a doctor, with no model: 华法林还剩7片, "run 3 times a week", "ran 5 km"."""

import re
from datetime import date, datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import habits
from agent_app.actions.stock import set_stock, stock_line
from agent_app.actions.tasks import finish_current
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import tracking_phrases as phrases
from agent_app.conversation.offline.medicine_words import DRUG_NAME
from agent_app.conversation.offline.periods import read_period
from agent_app.toolkit.action import Action
from agent_app.transfer.send_doctor_record import record_message
from agent_app.transfer.writers.dose_record import dose_record
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.prepared import prepared
from amaya_site.text import one_line, shorten
from amaya_site.times import DAY
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.routines.grid import routines
from tasks_app.models import COMPLETION_RULE, Habit, Task, TaskStatus
from tasks_app.occurrence_queries import IS_SERIES

_ANY_MEDICINE = re.compile(r"(?:pills?|tablets?|capsules?|medicines?|meds|more|it|they|药片?)?", re.IGNORECASE)
_OWNER = re.compile(r"^(?:(?:my|the) |我的?)|的$", re.IGNORECASE)
# A habit never rings, so it must not be what a request for a reminder or a medicine becomes.
_NO_HABIT = re.compile(
    r"\b(?:remind|nag|take|pills?|tablets?|medicine|\d* ?mg|at \d|how|what|why|should|is)"
    rf"|提醒|叫我|[药服吃片粒点吗?？]|{DRUG_NAME}",
    re.IGNORECASE,
)
_YESTERDAY = re.compile(r"yesterday|昨[天晚]", re.IGNORECASE)
_CSV = re.compile(r"(?:\bas )?csv|表格", re.IGNORECASE)


@user_transaction
def tracking_answer(action: Action, incoming: Incoming) -> str | None:
    """None if the words are about something else, and empty when a receipt says it all."""
    if (said := phrases.match(phrases.RECORD, incoming.text)) is not None:
        outbox.post(record_asked_for(said.get("name") or said.get("after", ""), action.now))
        return ""
    try:
        answer = _stock_answer(action, incoming.text)
        if answer is None and (
            _add_habit(action, incoming.text) or _log_habit(action, incoming) or _log_chore(action, incoming)
        ):
            return ""
    except ValueError:  # A rough number.
        return None
    return answer


def record_asked_for(text: str, now: datetime) -> Outgoing:
    """`text` may name a span, a task and CSV."""
    period, name = read_period(one_line(_CSV.sub("", text)), today=timezone.localdate(now))
    tasks = _called(name, list(routines())) if name else []
    if name and not tasks:
        raise NotFound(_("No routine is called “%(name)s”.") % {"name": shorten(name, 40)})
    task = _only(tasks) if tasks else None
    first: date | None = None
    if period:
        oldest = Task.objects.order_by("created_at_utc").values_list("created_at_utc", flat=True).first()
        first = period.first or timezone.localdate(oldest or now)
    record = dose_record(first=first, last=period.last if period else None, now=now, tasks=[task] if task else None)
    return record_message(record, format="csv" if _CSV.search(text) else "html", task_id=task.pk if task else "")


def _stock_answer(action: Action, text: str) -> str | None:
    if (said := phrases.match(phrases.HOW_MANY, text)) is not None:
        lines = [(task.title, stock_line(task, action.now)) for task in _stock_holders(said)]
        unknown = _("Not counted yet. Tell me, for example, “%(title)s: 28 left”.")
        return "\n".join(f"{title} · {line or unknown % {'title': title}}" for title, line in lines) or None
    for patterns, argument in ((phrases.COUNT, "count"), (phrases.BOUGHT, "bought"), (phrases.REFILL, "refill_days")):
        if (said := phrases.match(patterns, text)) and (tasks := _stock_holders(said)):
            amount = phrases.number(said["n"])
            each = phrases.number(said["each"]) if "each" in said else None
            given = {argument: int(amount) if argument == "refill_days" else amount}
            set_stock(action, _only(tasks), per_occurrence=each, **given)
            return ""
    return None


def _stock_holders(said: dict[str, str]) -> list[Task]:
    """The routines of that name or, with no name, the medicines and whatever else is counted."""
    name = _OWNER.sub("", _OWNER.sub("", said.get("name", "")) or said.get("after", ""))
    tasks = routines().filter(status=TaskStatus.TODO).order_by("pk")
    if _ANY_MEDICINE.fullmatch(name):
        counted = tasks.filter(stock__isnull=False) | tasks.filter(is_medicine=True)
        return list(counted) or (_called(name, list(tasks)) if name else [])
    return _called(name, list(tasks))


def _add_habit(action: Action, text: str) -> bool:
    said = phrases.match(phrases.HABIT, text)
    if not said or _NO_HABIT.search(text):
        return False
    title, times = said["name"], int(phrases.number(said["n"]))
    per = Habit.Per.DAY if said["per"].lower() in ("day", "daily", "天", "日") else Habit.Per.WEEK
    if same := Habit.objects.filter(task__status=TaskStatus.TODO, task__title__iexact=title).first():
        habits.update(action, same.task, times=times, per=per)
    else:
        habits.create(action, title, times=times, per=per)
    return True


def _log_habit(action: Action, incoming: Incoming) -> bool:
    text, known = incoming.text, [habit for habit in _habits() if habit.task.is_open]
    for said in filter(None, (phrases.match([pattern], text) for pattern in phrases.LOG)):
        if found := [habit for habit in known if phrases.tells_of(habit.title, said, text)]:
            _only([habit.task for habit in found])
            done_at = min(incoming.sent_at, action.now) - DAY * bool(_YESTERDAY.search(text))
            amount = phrases.number(said["n"]) if "n" in said else None
            habits.log(action, found[0], done_at=done_at, amount=amount, unit=said.get("unit", ""))
            return True
    return False


def _log_chore(action: Action, incoming: Incoming) -> bool:
    """For "watered the plants yesterday", from which the next time is counted."""
    text = incoming.text
    reports = [said for pattern in phrases.LOG if (said := phrases.match([pattern], text)) and "n" not in said]
    chores = _chores() if reports else []
    for report in reports:
        if found := [task for task in chores if phrases.tells_of(task.title, report, text)]:
            done_at = min(incoming.sent_at, action.now) - DAY * bool(_YESTERDAY.search(text))
            finish_current(action, _only(found), done_at=done_at)
            return True
    return False


@prepared
def _habits() -> QuerySet[Habit]:
    """Closed ones too: asked for a status, SQLite would start from every open task."""
    return Habit.objects.select_related("task")


@prepared
def _chores() -> QuerySet[Task]:
    series = Task.objects.filter(IS_SERIES, status=TaskStatus.TODO, is_medicine=False)
    return series.filter(recurrence_rule__contains=COMPLETION_RULE).order_by()


def _called(name: str, tasks: list[Task]) -> list[Task]:
    wanted = name.casefold()
    exact = [task for task in tasks if task.title.casefold() == wanted]
    # Whole words in English, or "iron" would find "Ironing".
    within = re.compile(rf"(?<![a-z]){re.escape(wanted)}(?![a-z])")
    return exact or [task for task in tasks if within.search(task.title.casefold())]


def _only(tasks: list[Task]) -> Task:
    if len(tasks) > 1:
        names = " · ".join(shorten(task.title, 40) for task in tasks[:8])
        raise InvalidInput(
            _("I changed nothing. Say it again with the name of one of these: %(names)s") % {"names": names}
        )
    return tasks[0]
