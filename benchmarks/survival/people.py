"""What the users have asked for beforehand, and how they behave during the run."""

import itertools
import random
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from benchmarks import rig
from benchmarks.survival.attempts import Attempts
from benchmarks.survival.evidence import CONTACTS_FROM
from benchmarks.survival.phone import LIST, Phone
from benchmarks.survival.programs import Programs
from benchmarks.survival.push import PushServices
from benchmarks.survival.record import (
    ALERT,
    CONTACT,
    DONE,
    EMAIL_CONTACT,
    GOT_IT,
    SKIP,
    SNOOZE,
    TELL_CONTACTS_AFTER_MINUTES,
    TITLE,
    Arrival,
    Press,
    key_in,
    kind_of,
    titles_in,
)
from tests.support.http import wait_for
from tests.support.model import call
from tests.support.runbot import Installation

LAP_MINUTES = 10  # Doses, nags and snoozes all come round after this long.
LAP_SECONDS = LAP_MINUTES * 60
_CHOICES = {GOT_IT: "ack", SKIP: "skip", SNOOZE: "10"}
# What people have beyond Telegram, email, ntfy and a contact in Telegram, in turn. The shortest run has the first two.
EXTRAS: list[set[str]] = [
    *[set(), set(), {"pushover", EMAIL_CONTACT}],
    *[{"apprise", EMAIL_CONTACT}, {"pushover", "apprise"}, {"pushover"}],
]
_ALARMS = 16  # High reminders, for each person with Pushover. They meet these fates in turn.
_ACKNOWLEDGED_AT_ONCE, _ACKNOWLEDGED_SOON, _ANSWERED_IN_THE_CHAT, _UNANSWERED = _FATES = range(4)


class People:
    def __init__(
        self,
        amaya: Installation,
        push: PushServices,
        attempts: Attempts,
        dice: random.Random,
        *,
        start: float,
        laps: int,
        seconds_a_lap: float,
    ) -> None:
        self.telegram, self.mail, self.push, self.attempts, self.dice = amaya.telegram, amaya.mail, push, attempts, dice
        push.on_emergency = self._pounce
        self.start, self.laps, self.seconds_a_lap = start, laps, seconds_a_lap
        self.due: dict[str, list[float]] = {}
        self.extras: dict[int, set[str]] = {}
        self.presses: list[Press] = []
        self.lock = threading.Lock()  # Held while they read and press.
        self._read = self._mails_read = self._emergencies_heard = 0
        self._numbers = itertools.count(100_000)
        self._first_messages: dict[tuple[str, int], Any] = {}
        self._alerted: dict[str, set[str]] = defaultdict(set)  # By title, the kinds of contact who have been.
        self._prompted: set[str] = set()
        self._unfetched: dict[str, Press] = {}

    def move_in(self, user: Any, *, reminders: int, extras: set[str]) -> None:
        """Turns push on, and stores a contact, plain reminders, a course of doses, a nag and two watched tasks."""
        from amaya_site.accounts.scope import user_scope
        from schedule_app.channels.sender import all_senders
        from schedule_app.contacts.services import contact_agree, contact_invite
        from schedule_app.reminders.channel_checks import address_set

        chat, now = user.telegram_user_id, datetime.now(UTC)
        self.extras[chat] = extras
        items = [f"item_{chat}_{number}" for number in range(reminders)]
        alarms = [f"alarm_{chat}_{number}" for number in range(_ALARMS) if "pushover" in extras]
        for priority, titles in {"medium": items[::2], "low": items[1::2], "high": alarms}.items():
            times = {title: self._some_time() for title in titles}
            self.due |= {title: [at] for title, at in times.items()}
            rig.add_reminders(user, times, priority)
        with user_scope(user):
            _tool("update_settings", push=True)
            self.push.topics[all_senders()["ntfy"].address] = chat
            for channel in extras - {EMAIL_CONTACT}:
                address_set(all_senders()[channel], self.push.sign_up(channel, chat), by_owner=True, now=now)
            sister = contact_invite(name="Sister", now=now)
            contact_agree(contact=sister, telegram_user_id=chat + CONTACTS_FROM, account_name="Bea", now=now)
            rule = f"FREQ=MINUTELY;INTERVAL={LAP_MINUTES};COUNT={self.laps}"
            self._task(f"dose_{chat}_0", self.laps, priority="medium", medicine=True, recurrence_rule=rule)
            self._task(f"nag_{chat}_0", self.laps, priority="high", nag_every_minutes=LAP_MINUTES)
            self._task(f"snooze_{chat}_0", 1, priority="medium")
            for number in range(2):
                watch = {"tell_contacts_after_minutes": TELL_CONTACTS_AFTER_MINUTES}
                self._task(f"watched_{chat}_{number}", 1, priority="low", **watch)

    def fill(self, phone: Phone, *, alarms: int) -> None:
        for number in range(alarms):
            title, at = f"phone_{phone.owner.telegram_user_id}_{number}", int(self._some_time())
            self.due[title] = [at]
            phone.add(title, rings_at=at)
        phone.connect()

    def _some_time(self) -> float:
        return self.start + self.dice.randrange(self.laps) * LAP_SECONDS + self.dice.uniform(0, self.seconds_a_lap)

    def _task(self, title: str, rings: int, **fields: Any) -> None:
        _tool("create_task", title=title, remind_at=[datetime.fromtimestamp(self.start, UTC).isoformat()], **fields)
        self.due[title] = [self.start + lap * LAP_SECONDS for lap in range(rings)]

    def ask(self, chats: list[int], programs: Programs, phone: Phone) -> None:
        """Asks for a reminder in the chat or through the API, or changes one side of the synced list."""
        number, chat, owner = next(self._numbers), self.dice.choice(chats), phone.owner.telegram_user_id
        if number % 3 == 0:
            self._expect(f"api_{chat}_{number}")
            programs.call("add_schedule_item", f"api_{chat}_{number}", in_minutes=0.05, priority="medium")
        elif number % 3 == 1:
            self._expect(f"item_{chat}_{number}")
            self.telegram.say(chat, f"{['/remind', 'remind me'][number % 2]} in 3 seconds to item_{chat}_{number}")
        else:
            programs.call("create_task", f"shared_{owner}_{number}", list=LIST)
            phone.titles.append(f"shared_{owner}_{number}")
            phone.add(f"phone_{owner}_{number}")
            if number % 2 and f"phone_{owner}_{number - 3}" in phone.titles:
                phone.tick(f"phone_{owner}_{number - 3}")

    def _expect(self, title: str) -> None:
        with self.lock:
            self.due[title] = [0]  # Its time depends on when Amaya hears of it.

    def answer(self, enough: threading.Event) -> None:
        while not enough.wait(0.1):
            with self.lock:
                news = self.telegram.messages[self._read :]
                self._read += len(news)
                for message in news:
                    self._react(message)
                for mail in self.mail.inbox[self._mails_read :]:
                    self._mails_read += 1
                    if mail.channel == EMAIL_CONTACT:
                        self._call_up(mail.text, EMAIL_CONTACT)
                for receipt, emergency in self.push.emergencies[self._emergencies_heard :]:
                    self._emergencies_heard += 1
                    self._wake_up(receipt, emergency)
                self._note_what_was_fetched()

    def unsettled(self) -> int:
        """How much they have still to read, or Amaya to fetch."""
        with self.lock:
            unread = len(self.telegram.messages) > self._read or len(self.mail.inbox) > self._mails_read
            unread |= len(self.push.emergencies) > self._emergencies_heard
            return unread + len(self.telegram.updates)

    def _react(self, message: Any) -> None:
        text, lap = message.params["text"], int((message.at - self.start) / LAP_SECONDS + 0.1)
        is_first_send = bool(key_in(message.params)) and "again" not in text and "still unanswered" not in text
        if message.chat_id > CONTACTS_FROM:
            self._call_up(text, CONTACT)
        for title in sorted(titles_in(text)):
            turn = (title, lap if kind_of(title) in ("dose", "nag", "snooze") else 0)
            if is_first_send and turn not in self._first_messages:
                self._first_messages[turn] = message
                self._choose(title, message, self._choice(title, lap))

    def _call_up(self, text: str, contact: str) -> None:
        """Only once all their contacts know, or the answer would excuse an alert that was lost."""
        for title in titles_in(text) if ALERT in text else ():
            self._alerted[title].add(contact)
            if self._alerted[title] >= self.extras[int(title.split("_")[1])] & {EMAIL_CONTACT} | {CONTACT}:
                self._prompt(title, DONE)

    def _pounce(self, receipt: str, emergency: Arrival) -> None:
        """Before the first poll, while most of the ladder is still to come."""
        if _fate(emergency) == _ACKNOWLEDGED_AT_ONCE:
            self.push.pushover.acknowledged.add(receipt)

    def _wake_up(self, receipt: str, emergency: Arrival) -> None:
        if _fate(emergency) == _ACKNOWLEDGED_SOON and receipt not in self.push.pushover.cancelled:
            self.push.pushover.acknowledged.add(receipt)
        elif _fate(emergency) == _ANSWERED_IN_THE_CHAT:
            self._prompt(titles_in(emergency.text).pop(), GOT_IT)

    def _prompt(self, title: str, label: str) -> None:
        if title not in self._prompted and (message := self._first_messages.get((title, 0))):
            self._prompted.add(title)
            self._choose(title, message, label)

    def _choice(self, title: str, lap: int) -> str:
        kind, chat, number = title.split("_")
        return {
            "item": self.dice.choice([GOT_IT, "", ""]),
            "api": self.dice.choice([GOT_IT, "", ""]),
            "dose": [DONE, SKIP, ""][(int(chat) + lap) % 3],
            "nag": DONE if lap >= self.laps - 1 else "",
            "snooze": DONE if lap else SNOOZE,
            "watched": "" if number == "1" else [DONE, SKIP][int(chat) % 2],
            "alarm": "",
            "phone": "" if int(number) % 2 else DONE,
        }[kind]

    def _choose(self, title: str, message: Any, label: str) -> None:
        """They go straight to what a menu holds, so that no fault keeps it shut.

        In a digest they press only an item's own Done, since its other buttons answer all of it.
        """
        key = key_in(message.params)
        if label == DONE:
            item = wait_for(lambda: self.attempts.items.get((key, title)), timeout=60)
            self._press(title, message, label, f"done:{item}")
        elif label and not message.params["text"].startswith("<b>"):
            if label == SNOOZE:
                self.due[title].append(time.time() + LAP_SECONDS)
            self._press(title, message, label, f"answer:{key}:{_CHOICES[label]}")

    def _press(self, title: str, message: Any, label: str, data: str) -> None:
        self.presses.append(Press(title, key_in(message.params), label, time.time()))
        self._unfetched[self.telegram.press(message, data=data)] = self.presses[-1]

    def _note_what_was_fetched(self) -> None:
        waiting = {update.get("callback_query", {}).get("id") for update in self.telegram.updates}
        for press_id in self._unfetched.keys() - waiting:
            self._unfetched.pop(press_id).fetched = time.monotonic()


def _fate(emergency: Arrival) -> int:
    """They leave a digest alone, since acknowledging it would answer all of it."""
    title, *others = titles_in(emergency.text)
    return int(title.rpartition("_")[2]) % len(_FATES) if kind_of(title) == "alarm" and not others else _UNANSWERED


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
