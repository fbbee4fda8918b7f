"""`format_1.json` holds rows that release bf081fc wrote, after two days of use, at 11:21 on 5 March 2031."""

import json
from pathlib import Path

import pytest
from django.db.migrations.executor import MigrationExecutor

from amaya_site.accounts.scope import user_database
from amaya_site.jobs.wakeups import wake
from tests.agent_app.transfer.helpers import take
from tests.schedule_app.living import heard, outcomes
from tests.tasks_app.helpers import local

STORED = Path(__file__).with_name("format_1.json")


def migrate_a_file():
    first = [("schedule_app", "0001_initial"), ("tasks_app", "0001_initial")]
    apps = MigrationExecutor(user_database()).migrate(first).apps
    alias = user_database().alias
    apps.get_model("tasks_app.TaskList").objects.using(alias).all().delete()
    for label, rows in json.loads(STORED.read_text())["tables"].items():
        model = apps.get_model(label)
        for row in rows:
            values = {name: model._meta.get_field(name).to_python(value) for name, value in row.items()}
            model.objects.using(alias).create(**values)
    scanned_until = local("2031-03-06T00:15")
    apps.get_model("schedule_app.DayScan").objects.using(alias).create(scanned_until_utc=scanned_until)
    executor = MigrationExecutor(user_database())
    executor.migrate(executor.loader.graph.leaf_nodes())
    for job in ("day_scan", "reminders"):
        wake(job)


def import_an_archive():
    assert take(STORED.read_bytes()).skipped == []


@pytest.mark.parametrize("upgrade", [migrate_a_file, import_an_archive])
def test_what_was_pending_rings_once_and_the_past_becomes_history(phone, tool, upgrade):
    phone.clock.move_to(local("2031-03-05T11:22"))
    upgrade()
    assert outcomes(tool, until="2031-03-04") == [
        "03-03 11:00 Pills missed",
        "03-03 20:00 Pills done",
        "03-03 21:00 Iron missed",
        "03-04 Bill open",
        "03-04 11:00 Pills open",  # Got it may have meant taken, or only seen.
        "03-04 12:00 Parcel missed",
        "03-04 15:00 Call missed",
        "03-04 20:00 Pills skipped",
        "03-04 21:00 Iron missed",
    ]
    tool("update_settings", default_hour=8)  # What was said about a ring must now outlive a change.
    assert heard(phone, "2031-03-07T11:30") == [
        "03-05 12:01 Pills",
        "03-05 12:21 Form",
        "03-05 20:00 Pills",
        "03-05 22:30 Iron",
        "03-06 21:00 Iron",
        "03-07 11:00 Pills",
    ]
    assert "03-04 11:00 Pills open" in outcomes(tool)
