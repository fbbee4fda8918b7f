from datetime import date, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from agent_app.console import charts
from agent_app.console.week import slots_by_day
from agent_app.demo.people import demo_create
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope
from amaya_site.console.logins import user_login_ensure
from amaya_site.console.site import site
from amaya_site.errors import Conflict
from schedule_app.reminders.services import reminder_create
from tasks_app.services import task_create
from tests.console.reader import Reader


def test_today_and_overdue_are_in_the_users_zone(console):
    now = timezone.now()
    task_create(title="Review", start=now + timedelta(hours=4), now=now)
    task_create(title="Expenses", due=date(2031, 3, 1), now=now)
    page = console.read()
    assert "14:00 Review Event" in page
    assert "Expenses Sat 2031-03-01" in page


def test_another_week_can_be_shown_and_a_bad_one_means_this_week(console):
    task_create(title="Concert", start=date(2031, 3, 15), now=timezone.now())
    assert "Sat 15 Concert" in console.read("?week=2031-03-12")
    for week in ("soon", "0001-01-01", "9999-12-31"):
        assert "March 3, 2031 – March 9, 2031" in console.read(f"?week={week}")


def test_a_long_event_is_on_each_of_its_days(user, clock):
    now = timezone.now()
    task_create(title="Trip", start=now, end=now + timedelta(hours=38), now=now)  # It ends at midnight.
    week = slots_by_day(start=date(2031, 3, 3), days=3)
    assert [[slot.clock for slot in slots] for slots in week.values()] == [["10:00"], [""], []]


def test_the_charts_count_what_happened(phone):
    for title in ("Answered", "Ignored"):
        reminder_create(title=title, at=timezone.now(), priority="low", now=timezone.now())
    phone.wait(seconds=3)
    phone.press(phone.reminders("Answered")[0], "Got it")
    phone.wait(minutes=10)
    assert charts.outcome_chart(timezone.now()).values["3"] == [1, 0, 1, 0]
    assert sum(count for [count] in charts.lateness_chart(timezone.now()).values.values()) == 2


def test_every_page_opens_on_the_sample_data(owner_login, clock):
    _ada, lin = demo_create(now=timezone.now())
    console = Reader(owner_login, lin)
    console.post("/admin/language/", language="zh-hans")
    sidebar = console.get().context["sidebar_navigation"]
    for link in [item["link"] for section in sidebar for item in section["items"]]:
        assert "Amaya" in console.read(link)
    with user_scope(lin):
        for row in filter(None, (model.objects.last() for model in site._registry)):
            assert console.get(row).status_code == 200


def test_every_page_opens_for_a_new_user_with_their_own_login(user):
    console = Reader(user_login_ensure(user=user), user)
    links = [item["link"] for section in console.get().context["sidebar_navigation"] for item in section["items"]]
    assert {console.get(link).status_code for link in links} == {200}


def test_demo_refuses_a_folder_that_has_users(user):
    with pytest.raises(Conflict, match="already has users"):
        call_command("demo", "--fill")
    assert User.objects.count() == 1


def test_demo_runs_apart_from_the_real_folder_and_the_real_bot(amaya):
    demo = amaya.manage("demo", "--bind", amaya.env["ADMIN_BIND"], stdin="/today\n")
    assert "Design review" in demo.stdout
    assert not list(amaya.data_dir.glob("*/amaya.sqlite3"))
    assert not amaya.telegram.calls_to("getMe")


def test_the_admins_pass_djangos_own_checks(console):
    console.read()
    assert site.check(None) == []
