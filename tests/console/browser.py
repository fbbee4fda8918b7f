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

from tests.support.model import FakeModel, call
from tests.support.runbot import Installation, until
from tests.support.telegram import FakeTelegram

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
PASSWORD = "seven quiet herons"
# By language: the sample user, their Telegram id, the browser's locale, and the screen that the work is done on.
PEOPLE = {"en": ("Ada", 1001, "en-GB", DESKTOP), "zh-hans": ("小林", 1002, "zh-CN", PHONE)}

# With no graphics card, Chromium would emulate one.
_LEAN = ["--disable-background-networking", "--disable-gpu", "--disable-software-rasterizer"]
_POST_UNSEEN = """async (button) => {
  const body = new FormData(button.form, button);
  await fetch(button.formAction, { method: "POST", body, redirect: "manual" });
}"""
_SERIOUS_FAULTS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  const serious = violations.filter((rule) => ["serious", "critical"].includes(rule.impact));
  return serious.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.target} ${node.html.slice(0, 200)}`));
}"""


@contextmanager
def visiting(folder):
    """Follows the first run's link, and gives a `Visit` for each language. They share the browser and the server."""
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
            door = browser.new_context(base_url=root).new_page()
            door.goto(re.search(r"/admin/enter/\S+", amaya.output.read_text())[0])
            for field in door.locator("input[type=password]").all():
                field.fill(PASSWORD)
            door.get_by_role("button", name="Set the password").click()
            visits = {}
            for language, (name, _id, locale, screen) in PEOPLE.items():
                home = door.get_by_role("link", name=name).get_attribute("href")
                context = browser.new_context(
                    base_url=root, locale=locale, viewport=screen, storage_state=door.context.storage_state()
                )
                visits[language] = Visit(amaya, context.new_page(), language, home)
            door.close()
            yield visits
        finally:
            amaya.kill()


class Visit:
    """One tab on one user's pages. `faults` gathers script errors, failed requests and requests to other hosts."""

    def __init__(self, amaya, tab, language, home):
        self.amaya, self.tab, self.language, self.home, self.faults = amaya, tab, language, home, []
        self.root = f"http://{amaya.env['ADMIN_BIND']}"
        self.name, self.telegram_id, _locale, self.screen = PEOPLE[language]
        self.leaves_unsaved_text = True
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.on("response", lambda response: response.status >= 400 and self.faults.append(response.url))
        tab.on("request", lambda sent: sent.url.startswith((self.root, "data:")) or self.faults.append(sent.url))
        tab.on("dialog", lambda dialog: dialog.accept() if self.leaves_unsaved_text else dialog.dismiss())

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
        self.amaya.telegram.say(self.telegram_id, "Please see to it" if self.language == "en" else "请处理一下")
        until(lambda: results)
        model.default = "OK."
        assert results[0]["ok"], results
        return results[0]["result"]

    def audit(self):
        """The page fits the screen, and axe-core finds no serious fault."""
        self.tab.wait_for_load_state()
        self.tab.evaluate(Axe().axe_script)
        assert self.tab.evaluate(_SERIOUS_FAULTS) == []
        assert self.tab.evaluate("document.documentElement.scrollWidth") <= self.screen["width"]
