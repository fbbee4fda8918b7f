"""How quickly the admin's pages open for a user with 10,000 tasks and as many past reminders.

Run it with `python -m benchmarks.admin`. Each page is rendered whole, in this process, with no browser.
"""

import os
import random
from datetime import timedelta
from functools import partial

import django

from benchmarks.tasks import TASKS, measure, sample_task

PAGES = {
    "tasks": "tasks_app/task/",
    "tasks, page 300": "tasks_app/task/?p=300",
    "tasks, search": "tasks_app/task/?q=会议",
    "tasks, overdue": "tasks_app/task/?when=overdue",
    "tasks, next 7 days": "tasks_app/task/?when=week",
    "schedule items": "schedule_app/scheduleitem/",
    "event log": "events/event/",
    "overview": "",
}


def fill() -> str:
    """Returns the id of one task."""
    from django.utils import timezone

    from amaya_site.accounts.scope import user_atomic
    from schedule_app.models import ScheduleItem
    from tasks_app.services import task_create

    now, chance = timezone.now(), random.Random(1)
    with user_atomic():
        tasks = [task_create(now=now, **sample_task(number, now, chance)) for number in range(TASKS)]
        ScheduleItem.objects.bulk_create(
            ScheduleItem(title=task.title, reminder_time_utc=now - timedelta(hours=age), acknowledgment_status="acked")
            for age, task in enumerate(tasks, start=1)
        )
    return tasks[0].pk


def main() -> None:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "LOG_LEVEL": "warning"}
    django.setup()

    from django.db import connections
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.console.logins import owner_login_create

    ensure_ready()
    user, browser = user_create(), Client(headers={"host": "localhost"})
    browser.force_login(owner_login_create())
    with user_scope(user):
        task_id = fill()

    def open_page(path: str) -> None:
        assert browser.get(f"/u/{user.pk}/admin/{path}").status_code == 200

    for label, path in (PAGES | {"one task": f"tasks_app/task/{task_id}/change/"}).items():
        with user_scope(user), CaptureQueriesContext(connections[user.database_alias]) as queries:
            open_page(path)
        measure(f"{label} ({len(queries)} queries)", partial(open_page, path))


if __name__ == "__main__":
    main()
