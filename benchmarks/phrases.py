"""Speed of the time parser, and its accuracy on any files of labelled sentences.

    python benchmarks/phrases.py [FILE.jsonl ...]

Each line of a file has `text`, `now`, `kind` ("date" compares the date alone) and `expect`, a list of right answers.
"""

import json
import os
import statistics
import sys
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import django

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tasks_app.phrases import read_time
from tasks_app.phrases.reading import _found_time

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2026, 3, 4, 10, tzinfo=ZONE)
LONGEST_MESSAGE = 4096

SENTENCES = (
    "二十分钟后提醒我把汤端下来",
    "下周三下午两点半和设计师开会",
    "每周一三五晚上七点提醒我去游泳，直到月底",
    "农历八月十五给外婆打电话",
    "今天的菜有点咸",
    "明天3pm提醒我call Alex",
    "remind me in three quarters of an hour to take the bread out",
    "the quarterly review is on the last Friday of next month from 2 to 4pm",
    "every other Tuesday at 7:30am put the bins out, starting March 17",
    "flight to Osaka on April 2 at 9:40am Tokyo time",
    "I have no idea what to cook",
)
# Each is repeated to the length of the longest message. Most come close to matching many rules and match none.
HOSTILE = (
    *(
        "1",
        "1 ",
        "1:",
        "1/",
        "1.",
        "a",
        "a ",
        " ",
        ",",
        "at ",
        "in ",
        "one ",
        "twenty ",
        "every ",
        "the ",
        "a@",
        "may ",
    ),
    *("一", "十", "半", "每", "周", "下", "点", "1个", "一个半", "请", "《", "提醒我", "remind me ", "明天", "room 1 "),
    *("一 a ", "1 十 one ", "一下", "in 1 个 a half ", "不要"),
)


def milliseconds(text: str, *, runs: int) -> float:
    """The median processor time, which other work on the machine disturbs less than the clock."""
    samples = []
    for _ in range(runs):
        _found_time.cache_clear()
        started = time.process_time()
        read_time(text, now=NOW)
        samples.append((time.process_time() - started) * 1000)
    return statistics.median(samples)


def report_speed() -> None:
    print(f"First sentence in both languages, compiling the rules: {milliseconds('明天 at 9', runs=1):.0f} ms")
    usual = [milliseconds(text, runs=200) for text in SENTENCES]
    print(f"A sentence: median {statistics.median(usual):.2f} ms, slowest {max(usual):.2f} ms")
    texts = {unit: (unit * LONGEST_MESSAGE)[:LONGEST_MESSAGE] for unit in HOSTILE}
    slowest, unit = max((milliseconds(text, runs=5), unit) for unit, text in texts.items())
    print(f"{LONGEST_MESSAGE} hostile characters: slowest {slowest:.1f} ms, for {unit!r} repeated")


def report_accuracy(path: Path) -> None:
    score: Counter[str] = Counter()
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        at = read_time(row["text"], now=datetime.fromisoformat(row["now"]).replace(tzinfo=ZONE)).at
        answer = at and at.isoformat()[: 10 if row["kind"] == "date" else 19]
        score["declined" if not answer else "right" if answer in row["expect"] else "wrong"] += 1
    shares = (f"{score[name]} {name} ({score[name] / score.total():.1%})" for name in ("right", "wrong", "declined"))
    print(f"{path.name}: {', '.join(shares)}")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "amaya_site.settings")
    django.setup()
    report_speed()
    for name in sys.argv[1:]:
        report_accuracy(Path(name))
