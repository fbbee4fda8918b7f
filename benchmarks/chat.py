"""Everyday requests, judged by what is stored. `python -m benchmarks.chat --help` says how to try a model.

A line of requests/*.txt is `turn >> turn => row; row`. A turn is typed, unless it starts with `reply:`, `edit:`,
`tap:` or `wait:` (minutes). Each row gives words that one new or changed row must hold, and no other row may change.
`says WORD` wants that word in the answer instead. Every fourth line is held out: do not tune on those.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import django
import time_machine

from tests.support.isolation import ISOLATED_ENVIRONMENT
from tests.support.telegram import FakeTelegram

ZONE = ZoneInfo("Asia/Shanghai")
START = datetime(2031, 3, 3, 10, tzinfo=ZONE)  # A Monday.
_TITLES = {
    "en": "Dentist|Submit the tax return|Call Mum|Call the plumber|Water the plants|Take out the bins|Buy stamps|"
    "Shopping|Eggs|Bread",
    "zh": "看牙医|交报税材料|给妈妈打电话|给水管工打电话|浇花|倒垃圾|买邮票|购物|鸡蛋|面包",
}


@dataclass(frozen=True)
class Case:
    language: str
    turns: list[str]
    expected: list[str]
    is_held_out: bool


def cases() -> list[Case]:
    found = []
    for language in _TITLES:
        lines = (Path(__file__).parent / "requests" / f"{language}.txt").read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            said, _arrow, rows = line.replace("\\n", "\n").partition(" =>")
            expected = [row.strip() for row in rows.split(";") if row.strip()]
            found.append(Case(language, said.split(" >> "), expected, number % 4 == 0))
    return found


def furnish(language: str) -> None:
    """The account that every request meets."""
    from schedule_app.reminders.services import reminder_create
    from tasks_app.services import list_ensure, task_create

    dentist, tax, mum, plumber, plants, bins, stamps, shopping, *groceries = _TITLES[language].split("|")
    task_create(title=dentist, start=START.replace(day=6, hour=15), now=START)
    task_create(title=tax, due=date(2031, 3, 7), now=START)
    reminder_create(title=mum, at=START.replace(hour=18), now=START)
    reminder_create(title=plumber, at=START.replace(day=4, hour=9), now=START)
    task_create(title=plants, reminders=[START.replace(hour=19)], recurrence_rule="FREQ=DAILY", now=START)
    task_create(title=bins, reminders=[START.replace(day=6, hour=19)], recurrence_rule="FREQ=WEEKLY", now=START)
    task_create(title=stamps, now=START)
    for title in groceries:
        task_create(title=title, task_list=list_ensure(name=shopping, now=START), now=START)


def stored() -> dict[str, tuple[str, str]]:
    """The title of each task and reminder that has not been removed, and its facts."""
    from django.utils import timezone

    from schedule_app.history import entry_of_reminder
    from schedule_app.models import ScheduleItem
    from tasks_app.models import Task

    def stamp(when: Any) -> str:
        return f"{when.astimezone(ZONE):%m-%dT%H:%M}" if isinstance(when, datetime) else f"{when:%m-%d}" if when else ""

    rows = {}
    for item in ScheduleItem.objects.filter(task=None).exclude(acknowledgment_status="cancelled"):
        outcome = entry_of_reminder(item, timezone.now()).outcome
        rows[item.pk] = (
            item.title,
            f"{stamp(item.due_at)} {item.priority} {outcome if outcome in ('done', 'skipped') else ''}",
        )
    for task in Task.objects.exclude(status="cancelled"):
        facts = [stamp(task.anchor), task.recurrence_rule, task.priority, task.status, f"#{task.task_list.name}"]
        facts += [f"{task.estimated_duration_minutes}min", *(stamp(one.at_utc) for one in task.asked_reminders)]
        for row in task.exceptions.all():
            outcome = {"done": "done", "cancelled": "skipped", "skipped": "skipped"}.get(row.status)
            facts += [f"{outcome}:{row.key[5:10]}"] if outcome and task.is_series else []
        rows[task.pk] = task.title, " ".join(facts)
    return rows


def play(case: Case, phone: Any) -> tuple[str, list[str]]:
    """The verdict, and the rows that changed. Anything stored that is not what was asked for is wrong."""
    furnish(case.language)
    before, answers = stored(), []
    for turn in case.turns:
        phone.wait(seconds=5)
        answers = _take(turn, phone)
    after = stored()
    changed = [" ".join(row).lower() for key, row in after.items() if before.get(key) != row]
    changed += [f"{title} gone".lower() for key, (title, _facts) in before.items() if key not in after]
    said, left, is_met = " ".join(message.text for message in answers).lower(), list(changed), True
    for words in map(str.split, map(str.lower, case.expected)):
        if words[0] == "says":
            is_met &= words[1] in said
        elif row := next((row for row in left if all(word in row for word in words)), None):
            left.remove(row)
        else:
            is_met = False
    return "right" if is_met and not left else "wrong" if changed else "not done", changed


def _take(turn: str, phone: Any) -> list[Any]:
    kind, _colon, text = turn.partition(": ")
    if kind == "wait":
        return list(phone.wait(minutes=int(text)))
    if kind == "edit":
        return list(phone.say(text, edit_of=phone.last_id))
    if kind == "reply":
        return list(phone.say(text, reply_to=phone.messages[-1]))
    if kind == "tap":  # A model may have asked in words instead.
        labels = [label for label in phone.messages[-1].buttons if text.lower() in label.lower()]
        return list(phone.press(phone.messages[-1], labels[0]) if labels else phone.say(text))
    return list(phone.say(turn))


def _run(case: Case, number: int, telegram: FakeTelegram) -> tuple[str, list[str], bool, str]:
    from agent_app.models import ConversationMessage
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create, user_delete
    from tests.support.phone import Phone

    quiet = dict.fromkeys(["morning_time", "follow_up_time", "nudge_time", "evening_time"], "off")
    with time_machine.travel(START.timestamp(), tick=False) as clock:
        user = user_create(telegram_user_id=number, timezone=ZONE.key, **quiet)
        with user_scope(user):
            phone = Phone(telegram, clock, number)
            verdict, changed = play(case, phone)
            by_model = ConversationMessage.objects.filter(role="tool").exists()
        user_delete(user=user)
    return verdict, changed, by_model, phone.messages[-1].text if phone.messages else ""


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores everyday requests by what they leave stored.")
    parser.add_argument("--model", action="store_true", help="use the provider that the environment's variables name")
    parser.add_argument("--part", choices=["all", "tuning", "held-out"], default="all")
    parser.add_argument("--language", choices=list(_TITLES))
    parser.add_argument("--sample", type=int, help="only so many, drawn with a fixed seed")
    parser.add_argument("--misses", action="store_true", help="print each request that was not right")
    options = parser.parse_args()
    chosen = [case for case in cases() if options.part in ("all", "held-out" if case.is_held_out else "tuning")]
    chosen = [case for case in chosen if options.language in (None, case.language)]
    chosen = random.Random(0).sample(chosen, min(options.sample, len(chosen))) if options.sample else chosen
    tallies: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory(prefix="amaya-benchmark-") as folder, FakeTelegram() as telegram:
        _set_up(folder, telegram, with_model=options.model)
        for number, case in enumerate(chosen, 2001):
            verdict, changed, by_model, answer = _run(case, number, telegram)
            for group in ("all", case.language, "held out" if case.is_held_out else "tuning"):
                tallies.setdefault(group, Counter()).update(
                    [verdict, "cases"] + ["model"] * (by_model and verdict == "right")
                )
            if options.misses and verdict != "right":
                print(f"{verdict}: {' >> '.join(case.turns)!r} stored {changed} and said {answer[:100]!r}", flush=True)
    for group, tally in sorted(tallies.items()):
        scores = ", ".join(
            f"{tally[name]} {name} ({tally[name] / tally['cases']:.1%})" for name in ("right", "wrong", "not done")
        )
        print(f"{group}, {tally['cases']} requests: {scores}; the model called a tool in {tally['model']} of the right")


def _set_up(folder: str, telegram: FakeTelegram, *, with_model: bool) -> None:
    prefixes = ("OPENAI_", "GEMINI_", "GOOGLE_", "LLM_")
    provider = {name: value for name, value in os.environ.items() if with_model and name.startswith(prefixes)}
    os.environ.update(ISOLATED_ENVIRONMENT | provider, AMAYA_DATA_DIR=folder, LOG_LEVEL="error")
    os.environ.update(TELEGRAM_BOT_TOKEN=telegram.token, TELEGRAM_API_URL=telegram.url)
    os.environ["DJANGO_SETTINGS_MODULE"] = "amaya_site.settings"
    django.setup()
    from amaya_site.accounts.storage import ensure_ready
    from schedule_app.channels import pacing

    ensure_ready()
    pacing.WINDOW_SECONDS, pacing.REPLY_BURST = 0, 10**6  # The clock stands still, so a turn to send would never come.


if __name__ == "__main__":
    main()
