"""The owner in headless Chromium, on the sample data under the real `runbot`, while its users are in chat."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager

from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from playwright.sync_api import expect, sync_playwright

from amaya_site.accounts.databases import DATABASE_FILE
from tests.support.model import FakeModel, call
from tests.support.runbot import Installation, until
from tests.support.telegram import FakeTelegram

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
PASSWORD = "seven quiet herons"
# By language: the sample user, their Telegram id, and what their browser asks for.
PEOPLE = {"en": ("Ada", 1001, "en-GB"), "zh-hans": ("小林", 1002, "zh-CN")}
# Each language and each screen is seen in both themes.
SETUPS = ["en desktop light", "en phone dark", "zh-hans desktop dark", "zh-hans phone light"]

# This list replaces Playwright's own, so it starts with those of them that matter here.
_FEATURES_OFF = """AvoidUnnecessaryBeforeUnloadCheckSync HttpsUpgrades HttpsFirstBalancedModeAutoEnable LensOverlay
MediaRouter PaintHolding OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch
AutofillServerCommunication RenderDocument InitialWebUI WebUIReloadButton WebUIOmniboxPopup WebUIOmniboxAimPopup
SpareRendererForSitePerProcess"""
_SCALE = 0.5  # Nobody looks at the pixels, and the layout is the same.
_LEAN = [
    "--disable-background-networking",
    *("--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu"),  # It would emulate a graphics card.
    "--disable-smooth-scrolling",
    f"--force-device-scale-factor={_SCALE}",
    f"--disable-features={','.join(_FEATURES_OFF.split())}",
]
_AXE = Axe().axe_script
_POST_UNSEEN = """async (button) => {
  const body = new FormData(button.form, button);
  await fetch(button.formAction, { method: "POST", body, redirect: "manual" });
}"""
_SERIOUS_FAULTS = """async (enabled) => {
  const options = { resultTypes: ["violations"], preload: false, rules: { "color-contrast": { enabled } } };
  const { violations } = await axe.run(options);
  const serious = violations.filter((rule) => ["serious", "critical"].includes(rule.impact));
  return serious.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.target} ${node.html.slice(0, 200)}`));
}"""


@contextmanager
def visiting(folder):
    """Follows the first run's link, and gives a `Visit`. Opening a window costs as much as several pages."""
    arguments = [*_LEAN, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    expect.set_options(timeout=30_000)
    with FakeTelegram() as telegram, FakeModel() as model, sync_playwright() as playwright:
        amaya = Installation(folder, telegram=telegram, model=model)
        root = f"http://{amaya.env['ADMIN_BIND']}"
        amaya.manage("demo", "--fill")
        with closing(sqlite3.connect(folder / "control.sqlite3")) as control, control:
            rows = [(telegram_id, name) for name, telegram_id, *_rest in PEOPLE.values()]
            control.executemany("UPDATE accounts_user SET telegram_user_id = ? WHERE name = ?", rows)
        try:
            amaya.start(PUBLIC_URL=root.replace("http", "https"))
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
            visit = Visit(amaya, browser.new_context(base_url=root, device_scale_factor=_SCALE).new_page())
            tab = visit.open(re.search(r"/admin/enter/\S+", amaya.output.read_text())[0])
            for field in tab.locator("input[type=password]").all():
                field.fill(PASSWORD)
            tab.get_by_role("button", name="Set the password").click()
            for language, (name, *_rest) in PEOPLE.items():
                visit.homes[language] = tab.get_by_role("link", name=name).get_attribute("href")
            yield visit
        finally:
            amaya.kill()


class Visit:
    """One tab. `faults` gathers script errors, failed requests and requests to other hosts."""

    def __init__(self, amaya, tab):
        self.amaya, self.tab, self.homes, self.faults = amaya, tab, {}, []
        self.root = f"http://{amaya.env['ADMIN_BIND']}"
        self._contrast_checked = set()
        self.leaves_unsaved_text = True
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.on("response", lambda response: response.status >= 400 and self.faults.append(response.url))
        tab.on("request", lambda sent: sent.url.startswith((self.root, "data:")) or self.faults.append(sent.url))
        tab.on("dialog", lambda dialog: dialog.accept() if self.leaves_unsaved_text else dialog.dismiss())

    def set_up(self, setup, *, story):
        self.setup, self.story, (self.language, screen, self.theme) = setup, story, setup.split()
        self.name, self.telegram_id, locale = PEOPLE[self.language]
        self.home, self.screen = self.homes[self.language], SCREENS[screen]
        self.tab.set_extra_http_headers({"Accept-Language": locale})
        self.tab.set_viewport_size(self.screen)
        self.tab.emulate_media(color_scheme=self.theme)

    def stored(self, query, *values):
        """The first value that the query finds in the user's own file."""
        file = self.amaya.data_dir / self.home.split("/")[2] / DATABASE_FILE
        with closing(sqlite3.connect(file)) as database:
            return database.execute(query, values).fetchone()[0]

    def open(self, place):
        self.tab.goto(place if place.startswith("/") else self.home + place)
        return self.tab

    def words(self, english, **values):
        with translation.override(self.language):
            text = translation.gettext(english)
        assert (text == english) == (self.language == "en"), f"not translated: {english}"
        return text % values if values else text

    def sees(self, english, **values):
        expect(self.tab.get_by_text(self.words(english, **values)).first).to_be_visible()

    def press(self, english):
        self.tab.get_by_role("button", name=self.words(english)).first.click()

    def sends_twice(self, button):
        """A double click whose first post is certain to have arrived, and whose answer the browser drops."""
        self.tab.locator(button).evaluate(_POST_UNSEEN)
        self.tab.click(button)

    def fill(self, **values):
        for name, value in values.items():
            self.tab.fill(f"[name={name}]", value)

    def chat(self, tool, **arguments):
        """The user writes to the bot, and the model calls this tool. Returns the tool's result."""
        model, results = self.amaya.model, []

        def answer(body):
            last = body["messages"][-1]
            if last["role"] == "tool":
                results.append(json.loads(last["content"]))
            return call(tool, **arguments) if last["role"] == "user" and body.get("tools") else "OK."

        model.default = answer
        self.amaya.telegram.say(self.telegram_id, "Please see to it" if self.language == "en" else "请处理一下这个")
        until(lambda: results)
        model.default = "OK."
        assert results[0]["ok"], results
        return results[0]["result"]

    def audit(self):
        """The page fits the screen, and axe-core finds no serious fault.

        Contrast takes most of axe's time and depends only on the theme, so it is checked once for each page and theme.
        """
        self.tab.wait_for_load_state()
        self.tab.evaluate(_AXE)
        view = (self.story, re.sub(r"\w{26}", "", self.tab.url), self.theme)
        faults = self.tab.evaluate(_SERIOUS_FAULTS, view not in self._contrast_checked)
        assert not faults, faults
        self._contrast_checked.add(view)
        assert self.tab.evaluate("document.documentElement.scrollWidth") <= self.screen["width"]
