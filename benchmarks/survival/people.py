"""What the users have asked for beforehand, and how they behave during the run."""

import itertools
import random
import threading
import time
from datetime import UTC, datetime
from typing import Any

from benchmarks import rig
from benchmarks.survival.audit import ALERT, DONE, SKIP, SNOOZE, TELL_CONTACTS_AFTER_MINUTES, TITLE, Press
from benchmarks.survival.evidence import CONTACTS_FROM, key_of
from tests.support.model import call

LAP_MINUTES = 10  # Doses, nags and snoozes all come round after this long.
LAP_SECONDS = LAP_MINUTES * 60


class People:
    def __init__(self, telegram: Any, dice: random.Random, *, start: float, laps: int) -> None:
        self.telegram, self.dice, self.start, self.laps = telegram, dice, start, laps
        self.due: dict[str, list[float]] = {}
        self.topics: dict[str, int] = {}
        self.presses: list[Press] = []
        self.lock = threading.Lock()  # Held while they read and press.
        self._read = 0
        self._first_messages: dict[tuple[str, int], Any] = {}

    def move_in(self, user: Any, *, reminders: int, seconds_a_lap: float) -> None:
        """Turns push on, and stores a contact, plain reminders, a course of doses, a nag and two watched tasks."""
        from amaya_site.accounts.scope import user_scope
        from schedule_app.channels.sender import all_senders
        from schedule_app.contacts.services import contact_agree, contact_invite

        chat, now = user.telegram_user_id, datetime.now(UTC)
        for number in range(reminders):
            at = self.start + self.dice.randrange(self.laps) * LAP_SECONDS + self.dice.uniform(0, seconds_a_lap)
            self.due[f"item_{chat}_{number}"] = [at]
            rig.add_reminders(user, {f"item_{chat}_{number}": at}, "low" if number % 2 else "medium")
        with user_scope(user):
            _tool("update_settings", push=True)
            self.topics[all_senders()["ntfy"].address] = chat
            contact_agree(
                contact=contact_invite(name="Sister", now=now), telegram_user_id=chat + CONTACTS_FROM, now=now
            )
            rule = f"FREQ=MINUTELY;INTERVAL={LAP_MINUTES};COUNT={self.laps}"
            self._task(f"dose_{chat}_0", self.laps, priority="medium", medicine=True, recurrence_rule=rule)
            self._task(f"nag_{chat}_0", self.laps, priority="high", nag_every_minutes=LAP_MINUTES)
            self._task(f"snooze_{chat}_0", 1, priority="medium")
            for number in range(2):
                watch = {"tell_contacts_after_minutes": TELL_CONTACTS_AFTER_MINUTES}
                self._task(f"watched_{chat}_{number}", 1, priority="low", **watch)

    def _task(self, title: str, rings: int, **fields: Any) -> None:
        _tool("create_task", title=title, remind_at=[datetime.fromtimestamp(self.start, UTC).isoformat()], **fields)
        self.due[title] = [self.start + lap * LAP_SECONDS for lap in range(rings)]

    def ask(self, chats: list[int], enough: threading.Event) -> None:
        """Asks for reminders, by command and in words."""
        numbers = itertools.count(100_000)
        while not enough.wait(2):
            chat = self.dice.choice(chats)
            title = f"item_{chat}_{next(numbers)}"
            with self.lock:
                self.due[title] = [0]  # Its time depends on when Amaya hears of it.
            self.telegram.say(chat, f"{self.dice.choice(['/remind', 'remind me'])} in 3 seconds to {title}")

    def answer(self, enough: threading.Event) -> None:
        while not enough.wait(0.2):
            with self.lock:
                news = self.telegram.messages[self._read :]
                self._read += len(news)
                for message in news:
                    self._react(message)

    def _react(self, message: Any) -> None:
        text, lap = message.params["text"], round((message.at - self.start) / LAP_SECONDS - 0.4)
        is_first_send = bool(key_of(message)) and "again" not in text and "still unanswered" not in text
        for title in (found[0] for found in TITLE.finditer(text)):
            if message.chat_id > CONTACTS_FROM and ALERT in text:  # The contact rings them up.
                self._press(title, self._first_messages.get((title, 0)), DONE)
            elif is_first_send and (title, lap) not in self._first_messages:
                self._first_messages[title, lap] = message
                self._press(title, message, self._choice(title, lap))

    def _choice(self, title: str, lap: int) -> str:
        kind, chat, number = title.split("_")
        return {
            "item": self.dice.choice(
                ["✅ Got it", "✅ Got it", ""] if int(number) >= 100_000 else ["✅ Got it", "", ""]
            ),
            "dose": [DONE, SKIP, ""][(int(chat) + lap) % 3],
            "nag": DONE if lap == self.laps - 1 else "",
            "snooze": DONE if lap else SNOOZE,
            "watched": "" if number == "1" else [DONE, SKIP][int(chat) % 2],
        }[kind]

    def _press(self, title: str, message: Any, label: str) -> None:
        """In a digest they press only an item's own Done, since its other buttons answer all of it."""
        if message is None or any((press.title, press.key) == (title, key_of(message)) for press in self.presses):
            return
        is_digest = message.params["text"].startswith("<b>")
        if is_digest and label == DONE and (menu := message.buttons.get(f"{DONE}…")):
            self.telegram.press(message, data=menu)
            time.sleep(0.5)  # If a fault keeps the menu shut for longer, they give up.
        data = message.buttons.get(f"{label}: {title}" if is_digest else label)
        if label == SNOOZE and not is_digest and "💤 Snooze…" in message.buttons:
            data = f"answer:{key_of(message)}:10"  # What the menu holds, so that no fault costs the run its snooze.
        if data:
            self.presses.append(Press(title, key_of(message), label, time.time()))
            self.telegram.press(message, data=data)
            if label == SNOOZE:
                self.due[title].append(time.time() + LAP_SECONDS)


def set_the_reminder(request: dict[str, Any]) -> Any:
    """The model's part."""
    newest = request["messages"][-1]
    title = TITLE.search(newest["content"].rpartition("[USER INPUT]")[2])
    if request.get("tools") and newest["role"] == "user" and title:
        return call("add_schedule_item", title=title[0], in_minutes=0.05, priority="low")
    return "OK."


def _tool(name: str, /, **arguments: Any) -> None:
    from agent_app.toolkit.action import Action
    from agent_app.toolkit.runner import run_tool

    outcome = run_tool(name, arguments, Action(datetime.now(UTC)))
    assert outcome.ok, outcome.error
