"""Each kind of fault, in a real browser: in both languages, at a desk and on a phone, light and dark."""

import os
import re
import shutil
from datetime import date, timedelta
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.console.browser import CHROMIUM, PASSWORD, SETUPS, visiting
from tests.console.test_transfer import CALENDAR

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("CI")), reason="no chromium, chromium-browser or google-chrome is on the PATH"
)

TASKS = "tasks_app/task/"
DAY = date.today() + timedelta(days=30)  # noqa: DTZ011


everywhere = pytest.mark.parametrize("visit", SETUPS, indirect=True)
on_a_phone = pytest.mark.parametrize("visit", ["zh-hans phone light"], indirect=True)
in_the_dark = pytest.mark.parametrize("visit", ["zh-hans desktop dark"], indirect=True)


@pytest.fixture(scope="module")
def browser(migrated_folder, tmp_path_factory):
    with visiting(shutil.copytree(migrated_folder, tmp_path_factory.mktemp("browser") / "data")) as visit:
        yield visit


@pytest.fixture
def visit(browser, request):
    browser.set_up(getattr(request, "param", SETUPS[0]), story=request.node.originalname)
    yield browser
    faults, browser.faults = browser.faults, []
    assert not faults


@everywhere
def test_a_save_keeps_what_chat_changed_and_a_conflict_shows_both_values(visit):
    move = visit.chat("create_task", title=f"Move {visit.setup}", remind_at=[f"{DAY}T09:00"])["task_id"]
    boxes = visit.chat("create_task", title="Boxes", parent_task_id=move)["task_id"]
    tab = visit.open(f"{TASKS}{move}/change/")
    visit.chat("update_task", task_id=boxes, status="done")
    visit.chat("update_task", task_id=move, title="From chat", remind_at=[f"{DAY}T11:00"])
    tab.locator("#subtasks-group .add-row").last.click()
    visit.fill(title="Typed", **{"subtasks-1-title": "Van", "subtasks-1-due_2": f"{DAY} 3pm"})
    expect(tab.locator("#id_subtasks-1-due_1")).to_have_value("15:00")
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
    statuses = "SELECT status FROM tasks_app_task WHERE parent_task_id = ? AND title = ?"
    assert [visit.stored(statuses, move, title) for title in ("Boxes", "Van")] == ["done", "todo"]
    for name in ("#id_reminders-0-at_utc_1", "#reminders-group td.delete", "#id_subtasks-0-title"):
        box = tab.locator(name).first.bounding_box()
        assert box["x"] + box["width"] <= visit.screen["width"], name
    assert box["width"] > 150


@everywhere
def test_times_and_repeats_take_words_are_saved_as_shown_or_refused_and_a_repeated_submit_acts_once(visit):
    title, in_english = f"Bins {visit.setup}", visit.language == "en"
    tab = visit.open(f"{TASKS}add/")
    visit.fill(title=title, due_2="tomorrow banana")
    tab.click("[name=_continue]")
    expect(tab.locator(".field-due, .field-row:has(#id_due_2)").first).to_contain_text(
        visit.words("“%(words)s” was not understood.", words="banana")
    )
    expect(tab.locator("#id_due_2")).to_have_attribute("aria-invalid", "true")
    visit.fill(
        due_2="in 30 days at 3pm" if in_english else "30天后下午三点",
        recurrence_rule="every 2 weeks" if in_english else "每两周",
    )
    expect(tab.locator("#id_due_1")).to_have_value("15:00")
    day = date.fromisoformat(tab.input_value("#id_due_0"))
    assert abs(day - DAY) <= timedelta(days=1)  # The user's zone is not this machine's.
    expect(tab.locator(".am-preview")).to_contain_text(str(day + timedelta(weeks=2)))
    visit.audit()
    with tab.expect_request(lambda request: request.is_navigation_request() and request.method == "POST") as sent:
        visit.sends_twice("[name=_continue]")
    assert re.search(r'name="due_2"\s+--|due_2=&', sent.value.post_data)  # Only what was shown is sent.
    visit.sees("Saved “%(name)s”.", name=title)
    expect(tab.locator("#id_due_0")).to_have_value(str(day))
    assert visit.stored("SELECT count(*) FROM tasks_app_task WHERE title = ?", title) == 1


def test_mark_done_acts_once_and_picking_a_time_clears_its_words(visit):
    task = visit.chat("create_task", title="Rent", due_at=str(DAY), recurrence_rule="FREQ=WEEKLY")["task_id"]
    tab = visit.open(f"{TASKS}{task}/change/")
    visit.sends_twice("#operations button[formaction$='/done/']")
    expect(tab.locator(".am-messages")).to_contain_text(str(DAY))
    expect(tab.locator("#operations")).to_contain_text(str(DAY + timedelta(weeks=1)))
    visit.fill(start_2="tomorrow 3pm")
    expect(tab.locator("#id_start_1")).to_have_value("15:00")
    visit.fill(start_1="16:00")
    expect(tab.locator("#id_start_2")).to_be_empty()


@pytest.mark.parametrize("visit", ["en phone dark"], indirect=True)
def test_a_refused_setting_is_in_sight_and_at_its_field(visit):
    tab = visit.open("settings/")
    visit.chat("update_settings", default_hour=7)
    visit.fill(morning_time="OFF", follow_up_time="关闭", city="Leeds", dnd_start="22:00", dnd_end="")
    visit.press("Save")
    expect(tab.get_by_role("alert")).to_be_in_viewport()
    expect(tab.get_by_role("alert")).to_contain_text(visit.words("Quiet hours need both a start and an end."))
    expect(tab.locator("#id_dnd_end")).to_have_attribute("aria-invalid", "true")
    visit.audit()
    visit.fill(dnd_end="早上六点")
    expect(tab.locator("#id_dnd_end + .am-reading")).to_have_text("→ 06:00")
    visit.press("Save")
    visit.sees("Saved.")
    for name, value in {"default_hour": "7", "city": "Leeds", "dnd_end": "06:00", "morning_time": "off"}.items():
        expect(tab.locator(f"#id_{name}")).to_have_value(value)


@everywhere
def test_deleting_says_what_goes_and_can_be_undone(visit):
    work = visit.stored("SELECT task_list_id FROM tasks_app_taskgroup WHERE name = ?", visit.words("Spring launch"))
    tab = visit.open(f"tasks_app/tasklist/{work}/delete/")
    visit.sees("Spring launch")
    visit.audit()
    visit.press("Yes, delete")
    visit.sees("Deleted.")
    expect(tab.locator(f"#result_list a[href*='{work}/change']")).to_have_count(0)
    visit.press("↩️ Undo")
    expect(tab.locator(f"#result_list a[href*='{work}/change']")).to_have_count(1)


@everywhere
def test_an_ended_login_keeps_what_was_typed(visit):
    tab, text = visit.open("memory-files/"), f'"Two"\nlines, {visit.setup}'
    visit.fill(text=text)
    tab.context.clear_cookies(name="amaya_session")
    visit.press("Save")
    visit.sees("Your login has ended. What you typed is kept on this page.")
    assert visit.faults.pop() == tab.url  # That page's status is 403.
    visit.audit()
    visit.fill(**{"login-username": "owner", "login-password": PASSWORD})
    visit.press("Log in and save")
    visit.sees("Saved.")
    expect(tab.locator("#id_text")).to_have_value(re.compile(re.escape(text)))


@on_a_phone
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
    cookies = tab.context.cookies()
    tab.context.clear_cookies(name="amaya_session")
    visit.press("Import it")
    visit.sees("Your login has ended, so nothing was imported. Reload this page and log in.")
    tab.context.add_cookies(cookies)


@everywhere
def test_a_timeline_is_in_the_readers_words(visit):
    stove = visit.stored("SELECT subject_id FROM events_event WHERE payload LIKE '%502 Bad Gateway%'")
    tab = visit.open(f"schedule_app/scheduleitem/{stove}/change/")
    visit.sees(
        "%(name)s could not be reached (%(answer)s). Check the network.", name="Telegram", answer="502 Bad Gateway"
    )
    if visit.language != "en":
        latin = re.findall("[A-Za-z]+", tab.locator(".am-timeline").inner_text())
        assert set(latin) == {"Telegram", "Bad", "Gateway"}
    visit.audit()


@pytest.mark.parametrize("visit", ["en desktop dark", "zh-hans phone light"], indirect=True)
def test_the_overview_has_no_serious_fault(visit):
    expect(visit.open("").locator("html.dark")).to_have_count(1 if visit.theme == "dark" else 0)
    visit.audit()


@in_the_dark
def test_an_events_page_is_labelled_in_the_readers_words(visit):
    event = visit.stored("SELECT event_id FROM events_event WHERE event_type = 'delivery_failed'")
    expect(visit.open(f"events/event/{event}/change/").locator(".am-details")).to_contain_text(visit.words("Cause"))
    visit.audit()


@on_a_phone
def test_leaving_a_memory_file_with_unsaved_text_asks_first(visit):
    tab = visit.open("memory-files/")
    tab.locator("#id_text").press_sequentially("ab")
    visit.leaves_unsaved_text = False
    with tab.expect_event("dialog"):
        tab.locator("nav.am-buttons a").last.click(no_wait_after=True)
    visit.leaves_unsaved_text = True
    expect(tab.locator("#id_text")).to_have_value(re.compile("ab"))


def test_a_form_stays_its_users_while_anothers_page_is_opened_and_a_blocker_is_found_by_name(visit):
    tab = visit.open(f"{TASKS}add/")
    visit.fill(title="Ada alone")
    other = tab.context.request.get(visit.homes["zh-hans"])  # As a second tab would, with the same cookies.
    assert "小林" in other.text()
    tab.click("#select2-id_blocked_by_task-container")
    tab.keyboard.type("passport")
    tab.get_by_role("option", name="Renew the passport").click()
    tab.click("[name=_save]")
    visit.sees("Saved “%(name)s”.", name="Ada alone")
    assert visit.stored("SELECT blocked_by_task_id FROM tasks_app_task WHERE title = 'Ada alone'")


@in_the_dark
def test_a_bulk_action_runs_on_the_ticked_rows(visit):
    tab = visit.open(f"{TASKS}?when=overdue")
    visit.audit()
    tab.locator("#result_list tbody input[type=checkbox]").first.check()
    tab.select_option("select[name=action]", "done")
    tab.click("button[name=index]")
    visit.sees("%(action)s: %(count)d done.", action=visit.words("Mark done"), count=1)


def test_behind_an_https_proxy_cookies_are_secure_and_the_links_code_is_in_no_log(visit):
    with urlopen(Request(f"{visit.root}/admin/login/", headers={"X-Forwarded-Proto": "https"})) as response:
        assert "Secure" in response.headers["Set-Cookie"]
    code = re.search(r"code=(\S+)", visit.amaya.output.read_text())[1]
    assert not any(code in log.read_text() for log in visit.amaya.data_dir.glob("logs/*.log"))
