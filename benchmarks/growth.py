"""The CPU time of each job at a usual size and at ten times that size. Exits 1 if one grows faster than its work.

    python -m benchmarks.growth [CASE...]

Every run has a new account and a clock that stands still. The times include the loopback Telegram and model, which
share the process, but not Radicale.
"""

# ruff: noqa: E402

import gc
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from statistics import median
from typing import TypeVar

import django
import time_machine

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings
from django.utils.timezone import now
from django_q.models import Schedule

from agent_app.memory.chat_log import ChatEntry, chat_log_import
from agent_app.models import ConversationMessage
from agent_app.transfer.backups import backup_create
from agent_app.transfer.exporting import export
from agent_app.transfer.importing import import_file
from agent_app.transfer.sync.accounts import account_add
from agent_app.transfer.sync.calendars import calendar_map
from agent_app.transfer.sync.running import calendar_sync
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user, user_scope
from amaya_site.accounts.services import user_create, user_delete
from amaya_site.accounts.storage import ensure_ready
from amaya_site.jobs.sweep import Sweep
from amaya_site.logs import quiet_console
from benchmarks import accounts, memory_speed, rig, weeks
from benchmarks.size import START, make, soon, tool
from benchmarks.sync import sample
from schedule_app.models import RingCursor
from tasks_app.models import Task, TaskOccurrence
from tests.conftest import NO_GREETINGS
from tests.support import caldav
from tests.support.model import FakeModel
from tests.support.phone import Phone
from tests.support.telegram import FakeTelegram

T = TypeVar("T")

FACTOR = 10
LIMIT = 13  # Room for noise, and for n log n.
REPEATS = 7  # Of a job that can be done again in the same account.
MOST_ROUNDS, ROUNDS_SECONDS = 5, 3  # A case that is quick is run again from the start.


@dataclass
class Run:
    size: int
    phone: Phone
    seconds: dict[str, list[float]]

    @contextmanager
    def timed(self, job: str) -> Iterator[None]:
        """The `{}` in `job` stands for the size."""
        gc.collect()
        started = time.process_time()
        yield
        self.seconds[job].append(time.process_time() - started)

    def repeat(self, job: str, work: Callable[[], T]) -> T:
        result = work()
        for _ in range(REPEATS):
            with self.timed(job):
                result = work()
        return result


def reply(run: Run) -> None:
    accounts.add_tasks(run.size, now())
    accounts.add_messages(50 * run.size, now())
    [answer] = run.repeat("A reply, with {} tasks and 50 times as many messages", lambda: run.phone.say("hello"))
    assert answer.text == "OK."


def tasks(run: Run) -> None:
    accounts.add_varied_tasks(run.size, now())
    assert run.repeat("Listing {} tasks", lambda: tool("list_tasks"))["total"] == run.size
    assert run.repeat("Searching {} tasks", lambda: tool("search_tasks", query="会议"))["total"] > run.size / 10


def memory(run: Run) -> None:
    messages = [ChatEntry(*message) for message in islice(memory_speed.messages(), run.size)]
    with run.timed("Storing and indexing {} messages"):
        assert chat_log_import(messages) == run.size
    questions = [" ".join(memory_speed.WORDS[n : n + 200 : 50]) for n in range(5)]
    questions += ["".join(memory_speed.CHARACTERS[n : n + 4]) for n in range(5)]
    answers = run.repeat(
        "Ten memory searches over {} messages", lambda: [tool("query_l4_memory", query=one) for one in questions]
    )
    assert all(answer["memories"] for answer in answers)


def agenda_days(run: Run) -> None:
    _agenda(run, "The agenda of 10 daily events over {} days", series=10, days=run.size)


def agenda_series(run: Run) -> None:
    _agenda(run, "The agenda of {} daily events over a week", series=run.size, days=7)


def _agenda(run: Run, job: str, *, series: int, days: int) -> None:
    for number in range(series):
        make(f"Event {number}", start=soon(minutes=60 + number), recurrence_rule="FREQ=DAILY")
    assert run.repeat(job, lambda: tool("get_upcoming_schedule", days=days))["total"] == series * days


def history(run: Run) -> None:
    accounts.add_history(run.size / 365, now())
    dose = Task.objects.get(title="Medicine 0")
    found = run.repeat("History and streak of a dose over {} days", lambda: tool("get_history", task_id=dose.pk))
    assert found["totals"]["done"] + found["totals"]["missed"] == run.size
    assert found["streak"] == (run.size - 1) % accounts.MISSES_ONE_IN


def downtime(run: Run) -> None:
    for number in range(5):
        make(f"Medicine {number}", reminders=[soon(hours=1 + number)], recurrence_rule="FREQ=DAILY", is_medicine=True)
    make("Stretch", reminders=[soon(minutes=30)], recurrence_rule="FREQ=HOURLY")
    run.phone.clock.shift(timedelta(days=run.size))
    with run.timed("Catching up on 5 daily and 1 hourly series after {} days"):
        sent = run.phone.wait(seconds=10)
    assert TaskOccurrence.objects.exclude(due_at_utc=None).count() == (5 + 24) * run.size
    assert all(any(task.title in message.text for message in sent) for task in Task.objects.all())


def reminders(run: Run) -> None:
    """A chat takes one a second, and those that are a minute late share a digest, which would flatter the ratio."""
    rig.add_reminders(current_user(), {f"item-{n}": soon(minutes=1).timestamp() for n in range(run.size)})
    with run.timed("Sending one user {} reminders that are due together"):
        run.phone.wait(minutes=2)
    titles = [title for message in run.phone.messages for title in re.findall(r"item-\d+", message.text)]
    assert len(titles) == len(set(titles)) == run.size


def sweep(run: Run) -> None:
    for user in [current_user(), *rig.add_users(run.size - 1)]:
        rig.add_reminders(user, {"item-1": soon(hours=1).timestamp()})
    Schedule.objects.all().delete()
    sweeper = Sweep()
    with run.timed("The sweep, rebuilding the wake-ups of {} users"):
        sweeper.run()
    assert Schedule.objects.filter(name__startswith="reminders:").count() == run.size
    run.repeat("The sweep over {} idle users", sweeper.run)


def icalendar(run: Run) -> None:
    entries = (line for number in range(run.size) for line in sample(number)[3:-2])
    content = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *entries, "END:VCALENDAR"]).encode()
    with run.timed("Importing {} iCalendar entries"):
        import_file(content=content, name="life.ics", now=now())
    assert Task.objects.count() == run.size


def archive(run: Run) -> None:
    _use_for(run.size)
    counts = _row_counts()
    with run.timed("JSON export of {} days of use"):
        file = export("json", now=now())
    with user_scope(user_create()):
        with run.timed("JSON import of {} days of use"):
            report = import_file(content=file.content, name=file.file_name, now=now())
        assert not report.skipped
        assert _row_counts() == counts


def backup(run: Run) -> None:
    _use_for(run.size)
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "backup.zip")
        manifest = run.repeat("A backup of {} days of use", lambda: backup_create(target=target, now=now()))
    assert f"{current_user().pk}/amaya.sqlite3" in manifest.checksums
    assert not manifest.damaged


def _use_for(days: int) -> None:
    """Three tasks, 14 messages and three doses a day."""
    accounts.add_varied_tasks(3 * days, now())
    accounts.add_messages(14 * days, now())
    accounts.add_history(days / 365, now())


def _row_counts() -> list[int]:
    return [model.objects.count() for model in (Task, TaskOccurrence, ConversationMessage)]


def zone(run: Run) -> None:
    accounts.add_varied_tasks(run.size, now())
    run.phone.wait()
    with run.timed("A change of zone with {} tasks"):
        tool("update_settings", timezone="America/New_York")
        run.phone.wait()
    assert Task.objects.filter(timezone="America/New_York").count() == run.size
    assert not RingCursor.objects.filter(next_at_utc__lte=now()).exists()


def bulk(run: Run) -> None:
    with run.timed("Creating {} tasks in one call"):
        tool("create_tasks", titles=[f"Task {n}" for n in range(run.size)], due_at=soon(hours=3).isoformat())
        run.phone.wait()
    assert Task.objects.count() == run.size
    with run.timed("Undo of creating {} tasks"):
        tool("undo")
        run.phone.wait()
    assert not Task.objects.exists()


def plan(run: Run) -> None:
    monday = soon(hours=-10)
    for work in weeks.generate("tight", seed=1, tasks=run.size).work:
        make(work.key, estimated_duration_minutes=work.minutes, due=monday + timedelta(minutes=work.deadline))
    week = run.repeat("The week's plan over {} tasks", lambda: tool("plan_week"))
    assert len({one["task_id"] for one in week["blocks"] + week["will_miss_deadline"]}) == run.size


def sync(run: Run) -> None:
    with tempfile.TemporaryDirectory() as folder, caldav.radicale(Path(folder)) as server:
        remote = server.new_calendar("Life")
        collection = Path(folder, "collections/collection-root", remote.path.strip("/"))
        for number in range(run.size):
            (collection / f"{number}.ics").write_text("\r\n".join(sample(number)))
        current_user().is_owner = True  # Only the owner may name a server on this machine.
        [calendar] = account_add(url=remote.url, username=caldav.USERNAME, password=caldav.PASSWORD, now=now())
        calendar_map(calendar=calendar, mode="two_way", now=now())
        with run.timed("A first CalDAV sync of {} entries"):
            calendar_sync(calendar=calendar, now=now())
    assert Task.objects.count() == run.size


Case = Callable[[Run], None]
USUAL_SIZES: dict[Case, int] = {
    reply: 100,
    tasks: 100,
    memory: 5000,
    agenda_days: 30,
    agenda_series: 20,
    history: 365,
    downtime: 7,
    reminders: 5,
    sweep: 10,
    icalendar: 100,
    archive: 30,
    backup: 90,
    zone: 100,
    bulk: 20,
    plan: 30,
    sync: 100,
}


def run_once(case: Case, telegram: FakeTelegram, size: int, seconds: dict[str, list[float]]) -> None:
    telegram.messages.clear()
    with time_machine.travel(START, tick=False) as clock:
        phone = Phone(telegram, clock)
        with user_scope(user_create(telegram_user_id=phone.user_id, **NO_GREETINGS)):
            case(Run(size, phone, seconds))
        for user in User.objects.all():
            user_delete(user=user)
        Schedule.objects.all().delete()


def report(case: Case, telegram: FakeTelegram) -> bool:
    """The usual size runs before and after each large run, so that both meet the same noise."""
    size, usual, large = USUAL_SIZES[case], defaultdict(list), defaultdict(list)
    run_once(case, telegram, size, defaultdict(list))  # Imports and caches would flatter the ratio.
    gc.freeze()  # As in `runbot`.
    deadline = time.process_time() + ROUNDS_SECONDS
    run_once(case, telegram, size, usual)
    for _ in range(MOST_ROUNDS):
        run_once(case, telegram, FACTOR * size, large)
        run_once(case, telegram, size, usual)
        if time.process_time() > deadline:
            break
    ratios = {job: median(large[job]) / median(usual[job]) for job in usual}
    for job, ratio in ratios.items():
        times = f"{median(usual[job]) * 1000:8.1f} ms {median(large[job]) * 1000:8.1f} ms {ratio:6.1f}"
        print(f"{case.__name__:<14}{job.format(f'{size:,}'):<58}{times}{'   OVER' * (ratio > LIMIT)}", flush=True)
    return max(ratios.values()) <= LIMIT


def main(names: list[str]) -> None:
    cases = {case.__name__: case for case in USUAL_SIZES}
    if set(names) - cases.keys():
        sys.exit(f"The cases are: {', '.join(cases)}.")
    quiet_console()
    ensure_ready()
    gc.set_threshold(20_000)
    print(f"{'Case':<14}{'Job, at its usual size':<58}{'Usual':>11}{f'{FACTOR} times':>12}{'Ratio':>7}")
    with FakeTelegram() as telegram, FakeModel() as model:
        settings.TELEGRAM_BOT_TOKEN, settings.TELEGRAM_API_URL = telegram.token, telegram.url
        settings.OPENAI_API_KEY, settings.OPENAI_BASE_URL, settings.OPENAI_API = model.key, model.url, "chat"
        verdicts = [report(cases[name], telegram) for name in names or cases]
    sys.exit(0 if all(verdicts) else f"A ratio is above {LIMIT}.")


if __name__ == "__main__":
    main(sys.argv[1:])
