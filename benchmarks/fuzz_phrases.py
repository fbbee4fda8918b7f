"""Fuzzes the time parser: it may never raise, give a time in the past, or take over 50 ms.

pip install atheris
python -m benchmarks.fuzz_phrases -max_total_time=30
"""

import os
import re
import sys
import time
from datetime import datetime, timedelta

import atheris
import django

with atheris.instrument_imports(include=["tasks_app"]):
    from benchmarks.phrases import HOSTILE, NOW, SENTENCES, milliseconds
    from tasks_app.phrases import grammar, read_time

LIMIT_MILLISECONDS = 50
# Coverage cannot see inside a regular expression, so sentences are built from the words that the rules know.
_SOURCES = " ".join(rule.source for language in grammar.LANGUAGES for rule in language.rules)
WORDS = sorted(
    {f"{word} " for word in re.findall("[a-z]{2,}", _SOURCES)}
    | set(re.findall("[\u3400-\u9fff]{1,2}", _SOURCES))
    | {*HOSTILE, *SENTENCES, *"0123456789:/.-+~, "}
)


def read_one(data: bytes) -> None:
    source = atheris.FuzzedDataProvider(data)
    now = NOW + timedelta(hours=source.ConsumeIntInRange(0, 24 * 800))
    text = ""
    while source.remaining_bytes():
        is_noise = source.ConsumeIntInRange(0, 9) == 0
        text += source.ConsumeUnicode(3) if is_noise else source.PickValueInList(WORDS)
    started = time.process_time()
    at = read_time(text, now=now).at
    if (time.process_time() - started) * 1000 > LIMIT_MILLISECONDS:  # Once may be an import or a collection.
        assert milliseconds(text, runs=3) <= LIMIT_MILLISECONDS, f"Too slow: {text!r}"
    assert at is None or at >= (now if isinstance(at, datetime) else now.date()), f"In the past: {text!r} at {now}"


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "amaya_site.settings")
    django.setup()
    atheris.Setup(sys.argv, read_one)
    atheris.Fuzz()
