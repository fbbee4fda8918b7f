"""One visit in headless Chromium, against the real `runbot`."""

import os
import re
import shutil
from types import SimpleNamespace
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.test_transfer import CALENDAR
from tests.support.runbot import Installation
from tests.support.telegram import FakeTelegram

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("CI")), reason="no chromium, chromium-browser or google-chrome is on the PATH"
)


@pytest.fixture(scope="module")
def visit(migrated_folder, tmp_path_factory):
    """A browser that has followed the first run's link, on the sample data."""
    folder = shutil.copytree(migrated_folder, tmp_path_factory.mktemp("browser") / "data")
    arguments = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with FakeTelegram() as telegram, sync_playwright() as playwright:
        amaya = Installation(folder, telegram=telegram)
        root = f"http://{amaya.env['ADMIN_BIND']}"
        amaya.manage("demo", "--fill")
        try:
            amaya.start(PUBLIC_URL=root.replace("http", "https"))
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
            page = browser.new_context(base_url=root).new_page()
            page.goto(re.search(r"/admin/enter/\S+", amaya.output.read_text())[0])
            for field in page.locator("input[type=password]").all():
                field.fill("seven quiet herons")
            page.get_by_role("button", name="Set the password").click()
            homes = {name: page.get_by_role("link", name=name).get_attribute("href") for name in ("Ada", "小林")}
            yield SimpleNamespace(context=page.context, root=root, amaya=amaya, ada=homes["Ada"], lin=homes["小林"])
        finally:
            amaya.kill()


@pytest.fixture
def open_tab(visit):
    """Fails the test on a script error, a missing file, or any request to another host."""
    faults, tabs = [], []

    def open_at(path):
        tabs.append(tab := visit.context.new_page())
        tab.on("pageerror", faults.append)
        tab.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        tab.on("request", lambda request: request.url.startswith((visit.root, "data:")) or faults.append(request.url))
        tab.goto(path)
        return tab

    expect.set_options(timeout=30_000)
    yield open_at
    for tab in tabs:
        tab.close()
    assert not faults


def test_two_tabs_edit_two_users(visit, open_tab):
    tabs = {"Hers": open_tab(f"{visit.ada}tasks_app/task/add/"), "His": open_tab(f"{visit.lin}tasks_app/task/add/")}
    for title, tab in tabs.items():
        tab.fill("#id_title", f"{title} alone")
    for tab in tabs.values():
        tab.click("[name=_save]")
    for title, tab in tabs.items():
        expect(tab.locator("#result_list").get_by_role("link", name="alone")).to_have_text([f"{title} alone"])


def test_a_subtask_is_added_inline_and_a_blocker_is_found_by_name(visit, open_tab):
    tab = open_tab(f"{visit.ada}tasks_app/task/")
    tab.get_by_role("link", name="Find a piano teacher").click()
    tab.locator("#subtasks-group .add-row").last.click()
    tab.fill("#id_subtasks-0-title", "Ask the neighbours")
    tab.click("#select2-id_blocked_by_task-container")
    tab.keyboard.type("passport")
    tab.get_by_role("option", name="Renew the passport").click()
    tab.click("[name=_continue]")
    expect(tab.get_by_text("Saved “Find a piano teacher”.")).to_be_visible()
    expect(tab.locator("#id_subtasks-0-title")).to_have_value("Ask the neighbours")
    expect(tab.locator("#select2-id_blocked_by_task-container")).to_contain_text("Renew the passport")


def test_a_bulk_action_runs_on_the_ticked_rows(visit, open_tab):
    tab = open_tab(f"{visit.lin}tasks_app/task/?when=overdue")
    tab.locator("#result_list tbody input[type=checkbox]").first.check()
    tab.select_option("select[name=action]", "done")
    tab.click("button[name=index]")
    expect(tab.get_by_text("Mark done: 1 done.")).to_be_visible()


def test_a_file_is_imported_after_its_dry_run_without_being_chosen_again(visit, open_tab):
    tab = open_tab(f"{visit.ada}transfer/")
    tab.set_input_files("#id_file", {"name": "work.ics", "mimeType": "text/calendar", "buffer": CALENDAR})
    tab.get_by_role("button", name="Dry run").click()
    expect(tab.locator("#report")).to_contain_text("Nothing was saved")
    tab.get_by_role("button", name="Import it").click()
    expect(tab.locator("#report")).to_contain_text("iCalendar: 1 new")


def test_the_pages_fit_a_phone(visit, open_tab):
    tab = open_tab("/admin/")
    tab.set_viewport_size({"width": 360, "height": 740})
    for path in ("", "tasks_app/task/", "tasks_app/task/add/", "transfer/"):
        tab.goto(visit.lin + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_behind_an_https_proxy_cookies_are_secure_and_the_links_code_is_in_no_log(visit):
    with urlopen(Request(f"{visit.root}/admin/login/", headers={"X-Forwarded-Proto": "https"})) as response:
        assert "Secure" in response.headers["Set-Cookie"]
    code = re.search(r"code=(\S+)", visit.amaya.output.read_text())[1]
    assert not any(code in log.read_text() for log in visit.amaya.data_dir.glob("logs/*.log"))
