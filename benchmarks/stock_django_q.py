"""The reference for lateness: 200 schedules over 40 s on django-q2 as it comes, with nothing to send."""

import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import django
from django.conf import settings
from django.core.management import call_command

from benchmarks.rig import percentile
from tests.support.http import wait_for


def main(folder: Path) -> None:
    options = {"transaction_mode": "IMMEDIATE", "timeout": 10, "init_command": "PRAGMA journal_mode=WAL"}
    settings.configure(
        SECRET_KEY="benchmark",
        INSTALLED_APPS=["django_q"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db", "OPTIONS": options}},
        Q_CLUSTER={"orm": "default", "timeout": 60, "retry": 120, "log_level": "ERROR"},
    )
    django.setup()
    call_command("migrate", verbosity=0)
    from django_q.cluster import Cluster
    from django_q.models import Schedule, Success

    start = time.time() + 5
    for number in range(200):
        due = start + number * 0.2
        Schedule.objects.create(name=str(due), func="time.time", next_run=datetime.fromtimestamp(due, UTC))
    cluster = Cluster()
    cluster.start()
    try:
        wait_for(lambda: time.sleep(1) or Success.objects.count() == 200, 180)
    finally:
        cluster.stop()
    late = [task.result - float(task.group) for task in Success.objects.all()]
    print(f"stock django-q2: p50 {median(late):.1f} s, p99 {percentile(late, 99):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
