"""How quickly Amaya answers with 10,000 tasks, and how far its repeat rules agree with a table of expected dates.

    python -m benchmarks.tasks [RULES.jsonl]

Each line of the table has `dtstart`, `rrule` and `instances`.
"""

import json
import os
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import django

TASKS = 10_000
SERIES = 100
RUNS = 30
WORDS = ("会议", "报告", "护照", "复习", "买菜", "review", "invoice", "dentist", "garden", "budget")
RULES = (
    "FREQ=DAILY",
    "FREQ=WEEKLY;BYDAY=MO,TH",
    "FREQ=MONTHLY",
    "FREQ=YEARLY",
    "FREQ=DAILY;X-WORKDAYS=CN",
    "RSCALE=CHINESE;FREQ=YEARLY",
)


def sample_task(number: int, now: datetime, chance: random.Random) -> dict[str, Any]:
    """All are open. A few are series begun years ago, and two in three of the rest have a time within a year."""
    fields = {
        "title": f"{' '.join(chance.sample(WORDS, 2))} {number}",
        "content": " ".join(chance.choices(WORDS, k=10)) if number % 4 == 0 else "",
        "priority": chance.choice(("high", "medium", "medium", "low", "none")),
    }
    if number < SERIES:
        start = now - timedelta(minutes=chance.randrange(365 * 24 * 60, 10 * 365 * 24 * 60))
        return fields | {"start": start, "recurrence_rule": RULES[number % len(RULES)]}
    when = now + timedelta(minutes=chance.randrange(-365 * 24 * 60, 365 * 24 * 60))
    return fields | chance.choice(({}, {"due": when.date()}, {"start": when, "end": when + timedelta(hours=1)}))


def measure(label: str, work: Callable[[], object]) -> None:
    work()
    seconds, cpu_before = [], time.process_time()
    for _ in range(RUNS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    cpu = (time.process_time() - cpu_before) / RUNS
    median, slowest = statistics.median(seconds), max(seconds)
    print(f"{label:<32} median {median * 1000:6.1f} ms   slowest {slowest * 1000:6.1f} ms   CPU {cpu * 1000:6.1f} ms")


def report_speed() -> None:
    from django.conf import settings
    from django.utils import timezone

    from agent_app.context.registry import render_sections
    from agent_app.toolkit.action import Action
    from agent_app.toolkit.runner import run_tool
    from amaya_site.accounts.scope import user_atomic
    from tasks_app.services import task_create

    def tool(name: str, **arguments: Any) -> None:
        outcome = run_tool(name, arguments, Action(timezone.now()))
        assert outcome.ok, outcome.error

    now, chance, cpu_before = timezone.now(), random.Random(1), time.process_time()
    with user_atomic():
        for number in range(TASKS):
            task_create(now=now, **sample_task(number, now, chance))
    print(f"{TASKS} tasks, {SERIES} of them series, made in {time.process_time() - cpu_before:.1f} s of CPU")
    week = {"from_date": str(now.date()), "to_date": str(now.date() + timedelta(days=6))}
    measure("list_tasks", partial(tool, "list_tasks"))
    measure("list_tasks, last page", partial(tool, "list_tasks", offset=TASKS - 20))
    measure("list_tasks, one week", partial(tool, "list_tasks", **week))
    measure("search_tasks, common word", partial(tool, "search_tasks", query="会议"))
    measure("search_tasks, no match", partial(tool, "search_tasks", query="nowhere"))
    measure("world context", partial(render_sections, "world", now, max_chars=settings.GLOBAL_CONTEXT_MAX_CHARS))
    measure("get_upcoming_schedule, 7 days", partial(tool, "get_upcoming_schedule"))
    measure("create_task", partial(tool, "create_task", title="One more", due_at=week["to_date"]))
    from schedule_app.rings.cursors import reconcile_due

    measure("reconciling, with nothing due", partial(reconcile_due, now))


def report_agreement(table: Path) -> None:
    from amaya_site.errors import InvalidInput
    from amaya_site.times import from_key
    from tasks_app.recurrence import calendar_rule, expand, parse_rule

    rows = [json.loads(line) for line in table.read_text().splitlines()]
    for label, is_imported in (("as typed", False), ("as imported", True)):
        outcomes: Counter[str] = Counter()
        for row in rows:
            start = from_key(row["dtstart"])
            try:
                rule = parse_rule(calendar_rule(row["rrule"], start=start) if is_imported else row["rrule"])
                found = [when.isoformat() for when in expand(rule, start)]
                outcomes["agree" if found == row["instances"] else "differ"] += 1
            except InvalidInput as error:
                outcomes[f"refused ({error})"] += 1
        print(f"{len(rows)} rules {label}:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console

    quiet_console()
    for table in sys.argv[1:]:
        report_agreement(Path(table))
    ensure_ready()
    with user_scope(user_create()):
        report_speed()


if __name__ == "__main__":
    main()
