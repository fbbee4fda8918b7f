"""Draws the READMEs' pictures of a chat from a run of the bot: `python -m benchmarks.chat_picture`.

There is no model. Telegram is the loopback server and the clock is moved; every word and button is Amaya's own.
It needs the Noto fonts: Sans, Sans CJK and Color Emoji.
"""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any

import django
import time_machine

from tests.support.telegram import FakeTelegram

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SUNDAY_EVENING = datetime(2031, 3, 2, 11, 30, tzinfo=UTC)  # 19:30 in Shanghai.
OTHER_GREETINGS = dict.fromkeys(["morning_time", "follow_up_time", "evening_time"], "off")  # Only the nudge is left.
# In each column, a text is typed, a number is minutes that pass, and a tuple is a tap on the latest reminder.
CHATS: dict[str, list[list[Any]]] = {
    "en": [
        ["take amoxicillin at 8am and 8pm every day for 7 days", 30],
        [("Taken",), "add dentist tomorrow 3pm", "make it 5pm"],
        [22 * 60 + 30],
    ],
    "zh": [
        ["每天早上8点和晚上8点吃阿莫西林，连吃7天", 30],
        [("已服",), "添加 明天下午三点看牙医", "改成五点"],
        [22 * 60 + 30],
    ],
}
STYLE = """
body { margin: 0; font: 15px/1.35 "Noto Sans", "Noto Sans CJK SC", sans-serif; }
main { display: inline-flex; gap: 10px; }
section { width: 330px; padding: 12px; background: #d5e3c3; border-radius: 12px; }
section > div { max-width: 88%; width: fit-content; margin-bottom: 8px; }
p { margin: 0; padding: 7px 11px; background: #fff; border-radius: 13px; white-space: pre-wrap; }
.mine { margin-left: auto; } .mine p { background: #effdde; }
.time { margin-inline: auto; } .time p { background: #5d7548; color: #fff; padding: 1px 10px; font-size: 13px; }
nav { display: flex; gap: 3px; margin-top: 3px; text-align: center; }
nav span { flex: auto; padding: 5px; border-radius: 7px; background: #5d7548; color: #fff; font-size: 13px; }
"""


def bubbles(phone: Any, steps: list[Any]) -> Iterator[str]:
    """Each message is drawn as it arrived, before any later edit."""
    from django.utils import timezone

    for step in steps:
        if isinstance(step, str):
            yield f'<div class="mine"><p>{escape(step)}</p></div>'
            arrived = phone.say(step)
        elif isinstance(step, int):
            arrived = [message for message in phone.wait(minutes=step) if not message.deleted]
        else:
            arrived = phone.press(phone.reminders()[-1], *step)
        for message in arrived:
            if isinstance(step, int):
                at = timezone.localtime(datetime.fromtimestamp(message.at, UTC))
                yield f'<div class="time"><p>{at:%H:%M}</p></div>'
            rows = ("".join(f"<span>{escape(key['text'])}</span>" for key in row) for row in message.keyboard)
            yield f"<div><p>{message.html}</p>{''.join(f'<nav>{row}</nav>' for row in rows)}</div>"


def chat_page(language: str, chat_id: int, telegram: FakeTelegram) -> str:
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from tests.support.phone import Phone

    with time_machine.travel(SUNDAY_EVENING, tick=False) as clock:
        user = user_create(telegram_user_id=chat_id, timezone="Asia/Shanghai", **OTHER_GREETINGS)
        with user_scope(user):
            phone = Phone(telegram, clock, chat_id)
            columns = ["".join(bubbles(phone, steps)) for steps in CHATS[language]]
    return f"<style>{STYLE}</style><main>{''.join(f'<section>{column}</section>' for column in columns)}</main>"


def main() -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", LOG_LEVEL="error")
    django.setup()
    from django.test import override_settings
    from playwright.sync_api import sync_playwright

    from amaya_site.accounts.storage import ensure_ready
    from tests.console.browser import CHROMIUM

    ensure_ready()
    with (
        FakeTelegram() as telegram,
        override_settings(TELEGRAM_BOT_TOKEN=telegram.token, TELEGRAM_API_URL=telegram.url),
    ):
        pages = {language: chat_page(language, 1001 + n, telegram) for n, language in enumerate(CHATS)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page = browser.new_page(device_scale_factor=1.5)
        for language, html in pages.items():
            page.set_content(html)
            page.locator("main").screenshot(path=IMAGES / f"chat-{language}.png", omit_background=True)


if __name__ == "__main__":
    main()
