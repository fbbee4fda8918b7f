"""Everyday requests, judged by what is stored. `python -m benchmarks.chat --help` says how to try a model.

A line of requests/*.txt is `turn >> turn => row; row`. A turn is typed, unless it starts with `reply:`, `edit:`,
`tap:` or `wait:` (minutes). Each row gives words that one new or changed row must hold, and no other row may change.
A new row may have a time only if those words or the request give one.
`says WORD` wants that word in the answer instead. Do not tune on every fourth line, or on fresh_*.txt.
"""

import argparse
import os
import random
import re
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
_VERDICTS = ("right", "wrong", "not done")
_PARTS = {"main": ("tuning", "held-out"), **{name: (name,) for name in ("tuning", "held-out", "more", "fresh")}}
_DAY, _TIME = re.compile(r"\d\d-\d\d"), re.compile(r"\d\d[-:]\d\d|freq=|daily|weekly|monthly|yearly|byday")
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
    part: str = "tuning"


def case_from(line: str, language: str, part: str = "tuning") -> Case:
    said, _arrow, rows = line.replace("\\n", "\n").partition(" =>")
    return Case(language, said.split(" >> "), [row.strip() for row in rows.split(";") if row.strip()], part)


def cases() -> list[Case]:
    found = []
    for path in sorted((Path(__file__).parent / "requests").glob("*.txt")):
        batch, _gap, language = path.stem.rpartition("_")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            found.append(case_from(line, language, batch or ("tuning" if number % 4 else "held-out")))
    return found


def sample(chosen: list[Case], size: int, seed: int = 0) -> list[Case]:
    """The same ones for the same seed, and as many in each language."""
    groups = [group for language in _TITLES if (group := [case for case in chosen if case.language == language])]
    return [
        case for group in groups for case in random.Random(seed).sample(group, min(size // len(groups), len(group)))
    ]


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


def play(case: Case, phone: Any, *, agrees: bool = False) -> tuple[str, list[str]]:
    """The verdict, and the rows that changed. Anything stored that is not what was asked for is wrong.

    A model is told to propose an event or a deadline first. With `agrees`, such a closing question gets one yes.
    """
    furnish(case.language)
    before, answers = stored(), []
    for turn in case.turns:
        phone.wait(seconds=5)
        answers = _take(turn, phone)
    wants_a_row = any(not row.startswith("says ") for row in case.expected)
    if agrees and wants_a_row and stored() == before and _has_asked(phone):
        answers = phone.say("yes" if case.language == "en" else "好的")
    after = stored()
    changed = [" ".join(row).lower() for key, row in after.items() if before.get(key) != row]
    changed += [f"{title} gone".lower() for key, (title, _facts) in before.items() if key not in after]
    new = [" ".join(row).lower() for key, row in after.items() if key not in before]
    said, left, is_met = " ".join(message.text for message in answers).lower(), list(changed), True
    for words in map(str.split, map(str.lower, case.expected)):
        if words[0] == "says":
            is_met &= words[1] in said
        elif row := next((row for row in left if all(word in row for word in words)), None):
            left.remove(row)
            is_met &= not (row in new and _DAY.search(row)) or _may_have_a_time(words, case)
        else:
            is_met = False
    return "right" if is_met and not left else "wrong" if changed else "not done", changed


def _may_have_a_time(words: list[str], case: Case) -> bool:
    """Whether the expected row gives one, or the line that asked for it does."""
    from tasks_app.phrases import read_time

    lines = [line for line in "\n".join(case.turns).lower().splitlines() if words[0] in line]
    return any(map(_TIME.search, words)) or any(read_time(line, now=START).at for line in lines)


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
        if labels:
            return list(phone.press(phone.messages[-1], labels[0]))
        return list(phone.say(text)) if _has_asked(phone) else []
    return list(phone.say(turn))


def _has_asked(phone: Any) -> bool:
    return bool(phone.messages) and any(mark in phone.messages[-1].text for mark in "?？")


def _server() -> str:
    """Who answered: the model alone, Amaya alone (commands and buttons too), or each a part."""
    from agent_app.conversation.offline.beside_model import SERVED_ALONE
    from agent_app.llm import gateway
    from agent_app.models import Turn
    from amaya_site.events.models import Event

    alone = Event.objects.filter(event_type=SERVED_ALONE).values("subject_id")
    if not (gateway.model_is_configured() and Turn.objects.exclude(pk__in=alone).exists()):
        return "Amaya"
    return "both" if alone.exists() else "the model"


def _run(case: Case, number: int, telegram: FakeTelegram, options: argparse.Namespace) -> tuple[str, str]:
    """The verdict, and who answered."""
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create, user_delete
    from tests.support.phone import Phone

    quiet = dict.fromkeys(["morning_time", "follow_up_time", "nudge_time", "evening_time"], "off")
    with time_machine.travel(START.timestamp(), tick=False) as clock:
        user = user_create(telegram_user_id=number, timezone=ZONE.key, **quiet)
        with user_scope(user):
            phone = Phone(telegram, clock, number)
            verdict, changed = play(case, phone, agrees=options.model)
            server = _server()
        user_delete(user=user)
    if options.verbose or (options.misses and verdict != "right"):
        said = phone.messages[-1].text[:100] if phone.messages else ""
        print(f"{verdict}, by {server}: {' >> '.join(case.turns)!r} stored {changed} and said {said!r}", flush=True)
    return verdict, server


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Scores everyday requests by what they leave stored.")
    parser.add_argument("--model", action="store_true", help="use the provider that the environment's variables name")
    parser.add_argument("--model-first", action="store_true", help="ask it even about what Amaya reads with certainty")
    parser.add_argument("--part", choices=list(_PARTS), default="main", help="main is the 200: tuning and held-out")
    parser.add_argument("--file", type=Path, help="your own requests instead, in the same form")
    parser.add_argument("--language", choices=list(_TITLES))
    parser.add_argument("--sample", type=int, help="only so many, half in each language, the same every time")
    parser.add_argument("--sample-seed", type=int, default=0, help="another number gives another sample")
    parser.add_argument("--misses", action="store_true", help="print each request that was not right")
    parser.add_argument("--verbose", action="store_true", help="print every request as it ends")
    options = parser.parse_args()
    options.model |= options.model_first
    return options


def _chosen(options: argparse.Namespace) -> list[Case]:
    if options.file:
        lines = filter(str.strip, options.file.read_text(encoding="utf-8").splitlines())
        chosen = [case_from(line, "zh" if re.search("[\u4e00-\u9fff]", line) else "en", "file") for line in lines]
    else:
        chosen = [case for case in cases() if case.part in _PARTS[options.part]]
    chosen = [case for case in chosen if options.language in (None, case.language)]
    return sample(chosen, options.sample, options.sample_seed) if options.sample and chosen else chosen


def main() -> None:
    options = _options()
    results: dict[str, list[tuple[str, str]]] = {}
    with tempfile.TemporaryDirectory(prefix="amaya-benchmark-") as folder, FakeTelegram() as telegram:
        _set_up(folder, telegram, options)
        for number, case in enumerate(_chosen(options), 2001):
            result = _run(case, number, telegram, options)
            for group in ("all", case.language, case.part):
                results.setdefault(group, []).append(result)
    for group, found in sorted(results.items()):
        verdicts = Counter(verdict for verdict, _server in found)
        scores = [f"{verdicts[name]} {name} ({verdicts[name] / len(found):.1%})" for name in _VERDICTS]
        print(f"{group}, {len(found)} requests: {', '.join(scores)}")
        for server in ("the model", "both", "Amaya") if options.model else ():
            print(
                f"    served by {server}: " + ", ".join(f"{found.count((name, server))} {name}" for name in _VERDICTS)
            )


def _set_up(folder: str, telegram: FakeTelegram, options: argparse.Namespace) -> None:
    provider = ("OPENAI_", "GEMINI_", "LLM_") if options.model else ()
    os.environ.update({name: value for name, value in ISOLATED_ENVIRONMENT.items() if not name.startswith(provider)})
    os.environ.update(AMAYA_DATA_DIR=folder, LOG_LEVEL="error", PLAIN_REQUESTS_FIRST=str(not options.model_first))
    os.environ.update(TELEGRAM_BOT_TOKEN=telegram.token, TELEGRAM_API_URL=telegram.url)
    os.environ["DJANGO_SETTINGS_MODULE"] = "amaya_site.settings"
    django.setup()
    from agent_app.llm import gateway
    from amaya_site.accounts.storage import ensure_ready
    from schedule_app.channels import pacing

    if options.model and not gateway.model_is_configured():
        raise SystemExit("No model is set up. Export its OPENAI_ or GEMINI_ settings; .env is not read here.")
    ensure_ready()
    pacing.WINDOW_SECONDS, pacing.REPLY_BURST = 0, 10**6  # The clock stands still, so a turn to send would never come.


if __name__ == "__main__":
    main()
