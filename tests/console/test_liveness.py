import subprocess
import sys

from django.test import Client
from django.utils import timezone

from amaya_site import health
from amaya_site.console.jobs import HEARTBEAT


def healthz():
    response = Client().get("/healthz")
    return response.status_code, response.json()


def test_healthz_fails_when_the_queue_stalls(data_dir, clock):
    health.report("queue")
    assert healthz() == (200, {"ok": True, "queue": "ok"})
    clock.shift(120)
    assert healthz() == (503, {"ok": False, "queue": "stalled"})


def test_healthz_fails_when_polling_fails_or_stops_and_keeps_the_cause_to_itself(data_dir, clock, telegram):
    health.report("queue")
    health.report("polling", ok=False, detail="409 Conflict")
    assert healthz() == (503, {"ok": False, "queue": "ok", "polling": "stalled"})
    health.report("polling")
    assert healthz()[0] == 200
    clock.shift(120)
    health.report("queue")
    assert healthz()[0] == 503


def test_a_fresh_start_is_not_judged_by_the_last_run(data_dir, clock, telegram):
    health.report("polling", ok=False)
    clock.shift(600)
    health.report("started")
    assert healthz()[0] == 200
    clock.shift(120)
    assert healthz()[0] == 503


def test_the_heartbeat_sounds_only_while_all_is_well(data_dir, clock, settings, site_server):
    assert HEARTBEAT.next_due(timezone.now()) is None
    settings.HEARTBEAT_URL = f"{site_server.url}/ping"
    assert HEARTBEAT.next_due(timezone.now()) > timezone.now()
    HEARTBEAT.run(timezone.now())
    health.report("queue")
    HEARTBEAT.run(timezone.now())
    assert site_server.paths == ["/ping"]


def test_a_refused_heartbeat_is_logged_without_its_address(data_dir, settings, site_server, caplog):
    settings.HEARTBEAT_URL = f"{site_server.url}/missing-secret"
    health.report("queue")
    HEARTBEAT.run(timezone.now())
    assert "did not get through: 404" in caplog.text
    assert "missing-secret" not in caplog.text


def test_nothing_of_the_admin_loads_until_it_is_opened():
    script = """
import sys, django
django.setup()
from django.test import Client
from amaya_site.jobs.registry import all_jobs
from amaya_site.text import render_text
all_jobs(), render_text("prompts/wording.txt"), Client().get("/healthz", headers={"host": "localhost"})
print([name for name in sys.modules if name.startswith("unfold.") or name == "amaya_site.console.site"])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
