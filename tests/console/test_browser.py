"""Each kind of fault, in a real browser: English at a desk and Chinese on a phone."""

import os
import re
import shutil
from datetime import date, timedelta
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.console.browser import CHROMIUM, PASSWORD, PEOPLE, visiting
from tests.console.test_transfer import CALENDAR

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("CI")), reason="no chromium, chromium-browser or google-chrome is on the PATH"
)

TASKS = "tasks_app/task/"
DAY = date.today() + timedelta(days=30)  # noqa: DTZ011


@pytest.fixture(scope="module")
def visits(migrated_folder, tmp_path_factory):
    with visiting(shutil.copytree(migrated_folder, tmp_path_factory.mktemp("browser") / "data")) as visits:
        yield visits
        assert not [fault for visit in visits.values() for fault in visit.faults]


@pytest.fixture(params=PEOPLE)
def visit(visits, request):
    visit = visits[request.param]
    yield visit
    faults, visit.faults = visit.faults, []
    assert not faults


def test_a_save_keeps_what_chat_changed_and_a_conflict_shows_both_values(visit):
    move = visit.chat("create_task", title="Move", remind_at=[f"{DAY}T09:00"])["task_id"]
    boxes = visit.chat("create_task", title="Boxes", parent_task_id=move)["task_id"]
    tab = visit.open(f"{TASKS}{move}/change/")
    visit.chat("update_task", task_id=boxes, status="done")
    visit.chat("update_task", task_id=move, title="From chat", remind_at=[f"{DAY}T11:00"])
    tab.locator("#subtasks-group .add-row").last.click()
    visit.fill(title="Typed", **{"subtasks-1-title": "Van"})
    tab.click("[name=_continue]")
    visit.sees(
        "This has changed since you opened it. It is now “%(stored)s”, and you gave “%(typed)s”. "
        "Save again to keep what is in the field.",
        stored="From chat",
        typed="Typed",
    )
    expect(tab.locator("#id_title")).to_be_in_viewport()
    visit.audit()
    tab.click("[name=_continue]")
    visit.sees("Saved “%(name)s”.", name="Typed")
    expect(tab.locator("#id_reminders-0-at_utc_1")).to_have_value("11:00")
    subtasks = {one["title"]: one["status"] for one in visit.chat("get_task_detail", task_id=move)["subtasks"]}
    assert subtasks == {"Boxes": "done", "Van": "todo"}
    for name in ("#id_reminders-0-at_utc_1", "#reminders-group td.delete", "#id_subtasks-0-title"):
        box = tab.locator(name).first.bounding_box()
        assert box["x"] + box["width"] <= visit.screen["width"], name
    assert box["width"] > 150


def test_a_repeat_in_words_is_previewed_and_a_repeated_submit_acts_once(visit):
    tab = visit.open(f"{TASKS}add/")
    visit.fill(title="Bins", due_0=str(DAY), recurrence_rule="every 2 weeks" if visit.language == "en" else "每两周")
    expect(tab.locator(".am-preview")).to_contain_text(str(DAY + timedelta(weeks=2)))
    visit.sends_twice("[name=_continue]")
    visit.sees("Saved “%(name)s”.", name="Bins")
    visit.sends_twice("#operations button[formaction$='/done/']")
    expect(tab.locator(".am-messages")).to_contain_text(str(DAY))
    expect(tab.locator("#operations")).to_contain_text(str(DAY + timedelta(weeks=2)))
    visit.audit()
    visit.press("↩️ Undo")
    expect(tab.locator("#operations")).to_contain_text(str(DAY))
    assert len(visit.chat("search_tasks", query="Bins")["tasks"]) == 1


def test_what_cannot_be_saved_as_shown_is_refused_in_sight_and_at_its_field(visit):
    tab = visit.open("settings/")
    visit.chat("update_settings", default_hour=7)
    visit.fill(morning_time="OFF", follow_up_time="关闭", city="Leeds", dnd_start="22:00", dnd_end="")
    visit.press("Save")
    expect(tab.get_by_role("alert")).to_be_in_viewport()
    expect(tab.get_by_role("alert")).to_contain_text(visit.words("Quiet hours need both a start and an end."))
    expect(tab.locator("#id_dnd_end")).to_have_attribute("aria-invalid", "true")
    visit.audit()
    visit.fill(dnd_end="06:00")
    visit.press("Save")
    visit.sees("Saved.")
    for name, value in {"default_hour": "7", "city": "Leeds", "dnd_end": "06:00", "morning_time": "off"}.items():
        expect(tab.locator(f"#id_{name}")).to_have_value(value)


def test_deleting_says_what_goes_and_can_be_undone(visit):
    tab = visit.open("tasks_app/tasklist/")
    work = tab.locator("#result_list").get_by_role("link", name=visit.words("Work"), exact=True)
    visit.open(work.get_attribute("href").replace("change", "delete"))
    visit.sees("Spring launch")
    visit.audit()
    visit.press("Yes, delete")
    visit.sees("Deleted.")
    expect(work).to_have_count(0)
    visit.press("↩️ Undo")
    expect(work).to_have_count(1)


def test_a_failed_upload_and_an_ended_login_say_what_to_do(visit):
    tab = visit.open("transfer/")
    tab.set_input_files("#id_file", {"name": "work.ics", "mimeType": "text/calendar", "buffer": CALENDAR})
    visit.press("Dry run")
    expect(tab.locator("#report .am-blue")).to_contain_text("iCalendar")
    tab.context.set_offline(True)
    visit.press("Import it")
    visit.sees("The upload did not get through. Check the connection and try again; nothing is imported twice.")
    tab.context.set_offline(False)
    visit.audit()
    visit.press("Import it")  # The file is still chosen.
    expect(tab.locator("#report .am-green")).to_contain_text("iCalendar")
    tab.context.clear_cookies(name="amaya_session")
    visit.press("Import it")
    visit.sees("Your login has ended, so nothing was imported. Reload this page and log in.")
    visit.open("/admin/login/")
    visit.fill(username="owner", password=PASSWORD)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("link", name=visit.name)).to_be_visible()


def test_the_overview_and_a_timeline_are_in_the_readers_words(visit):
    tab = visit.open("")
    visit.audit()
    visit.open(f"schedule_app/scheduleitem/?q={visit.words('Turn off the stove')}")
    tab.locator("#result_list th a", has_text=visit.words("Turn off the stove")).click()
    visit.sees(
        "%(name)s could not be reached (%(answer)s). Check the network.", name="Telegram", answer="502 Bad Gateway"
    )
    if visit.language != "en":
        latin = re.findall("[A-Za-z]+", tab.locator(".am-timeline").inner_text())
        assert set(latin) == {"Telegram", "Bad", "Gateway"}


def test_leaving_a_memory_file_with_unsaved_text_asks_first(visits):
    visit = visits["zh-hans"]
    tab = visit.open("memory-files/")
    tab.locator("#id_text").press_sequentially("ab")
    visit.leaves_unsaved_text = False
    with tab.expect_event("dialog"):
        tab.locator("nav.am-buttons a").last.click(no_wait_after=True)
    visit.leaves_unsaved_text = True
    expect(tab.locator("#id_text")).to_have_value(re.compile("ab"))


def test_two_tabs_edit_two_users_and_a_blocker_is_found_by_name(visits):
    for visit in visits.values():
        visit.open(f"{TASKS}add/").fill("#id_title", f"{visit.name} alone")
    tab = visits["en"].tab
    tab.click("#select2-id_blocked_by_task-container")
    tab.keyboard.type("passport")
    tab.get_by_role("option", name="Renew the passport").click()
    for visit in visits.values():
        visit.tab.click("[name=_save]")
        expect(visit.tab.locator("#result_list").get_by_role("link", name="alone")).to_have_text(
            [f"{visit.name} alone"]
        )
    (task,) = visits["en"].chat("search_tasks", query="alone")["tasks"]
    assert visits["en"].chat("get_task_detail", task_id=task["task_id"])["blocked_by_task_id"]


def test_a_bulk_action_runs_on_the_ticked_rows(visits):
    tab = visits["en"].open(f"{TASKS}?when=overdue")
    tab.locator("#result_list tbody input[type=checkbox]").first.check()
    tab.select_option("select[name=action]", "done")
    tab.click("button[name=index]")
    expect(tab.get_by_text("Mark done: 1 done.")).to_be_visible()


def test_behind_an_https_proxy_cookies_are_secure_and_the_links_code_is_in_no_log(visits):
    visit = visits["en"]
    with urlopen(Request(f"{visit.root}/admin/login/", headers={"X-Forwarded-Proto": "https"})) as response:
        assert "Secure" in response.headers["Set-Cookie"]
    code = re.search(r"code=(\S+)", visit.amaya.output.read_text())[1]
    assert not any(code in log.read_text() for log in visit.amaya.data_dir.glob("logs/*.log"))
