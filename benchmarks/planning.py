"""How quickly a day is planned, and a week laid out, with 10,000 open tasks.

python -m benchmarks.planning
"""

import os
import random
from datetime import timedelta

import django

from benchmarks.tasks import TASKS, measure, sample_task


def report_speed() -> None:
    from django.utils import timezone

    from agent_app.proactive.timing import next_slot
    from amaya_site.accounts.scope import user_atomic
    from schedule_app.planning import clashes
    from schedule_app.planning.proposals import day_to_plan, plan_propose
    from schedule_app.planning.week import week_from
    from tasks_app.services import task_create

    now, chance, made = timezone.now(), random.Random(1), 0
    event = task_create(title="Meeting", start=now + timedelta(days=1), now=now)
    for count in (200, TASKS):
        with user_atomic():
            for number in range(made, count):  # Backwards, so that the series come with the large set.
                task_create(now=now, **sample_task(TASKS - 1 - number, now, chance))
        made = count
        print(f"{count} tasks")
        measure("plan a day", lambda: plan_propose(day=day_to_plan(now), now=now))
        measure("clashes of one event", lambda: clashes(event, now=now))
        measure("lay out a week", lambda: week_from(timezone.localdate(now)))
    measure("next proactive time", lambda: next_slot(now))


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console

    quiet_console()
    ensure_ready()
    with user_scope(user_create()):
        report_speed()


if __name__ == "__main__":
    main()
