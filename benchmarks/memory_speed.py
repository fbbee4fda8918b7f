"""How long `query_l4_memory` takes over 100,000 messages, by words alone and with vectors.

    python -m benchmarks.memory_speed

Words and characters follow Zipf's law, in messages and questions alike, so most questions hold a very common term.
The vectors are random and a loopback server embeds each question, so a real model's own time comes on top.
"""

import os
import random
import statistics
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import django

MESSAGES = 100_000
QUESTIONS = 100
DIMENSIONS = 384
START = datetime(2030, 1, 1, tzinfo=UTC)
WORDS = [f"w{rank}" for rank in range(20_000)]
CHARACTERS = [chr(0x5000 + rank) for rank in range(3000)]
# The ranks begin at 20, since the commonest words of a language are stop words.
ZIPF = list(accumulate(1 / rank for rank in range(20, 20 + len(WORDS))))

chance = random.Random(1)


def sentence(length: int) -> str:
    if chance.random() < 0.5:
        return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=length))
    return "".join(chance.choices(CHARACTERS, cum_weights=ZIPF[: len(CHARACTERS)], k=2 * length))


def messages() -> Iterator[tuple[datetime, str, str]]:
    for number in range(MESSAGES):
        yield START + timedelta(minutes=5 * number), ("Ann", "Amaya")[number % 2], sentence(chance.randint(3, 25))


def add_vectors(model: str) -> None:
    import numpy as np

    from agent_app.memory.models import Embedding, Passage
    from agent_app.memory.search.vectors import pack

    normal = np.random.default_rng(1).standard_normal
    packed = ((pk, *pack(normal(DIMENSIONS).tolist())) for pk in Passage.objects.values_list("pk", flat=True))
    Embedding.objects.bulk_create(Embedding(passage_id=pk, model=model, signs=s, vector=v) for pk, s, v in packed)


def report(title: str, *, suffix: str = "", **filters: str) -> None:
    """Each search opens the user's file afresh, as a turn does."""
    from agent_app.toolkit.action import Action
    from agent_app.toolkit.runner import run_tool
    from amaya_site.accounts.scope import user_database

    wall, cpu = [], []
    for _ in range(QUESTIONS + 1):
        user_database().close()
        arguments = {"query": sentence(chance.randint(1, 6)) + suffix, "limit": 10, **filters}
        started, cpu_started = time.perf_counter(), time.process_time()
        outcome = run_tool("query_l4_memory", arguments, Action(START + timedelta(days=365)))
        wall.append((time.perf_counter() - started) * 1000)
        cpu.append((time.process_time() - cpu_started) * 1000)
        assert outcome.ok, outcome.error
    figures = [(statistics.median(ms[1:]), statistics.quantiles(ms[1:], n=20)[-1]) for ms in (wall, cpu)]
    print("{:<24} median {:.0f} ms, p95 {:.0f} ms (CPU {:.0f} and {:.0f})".format(title, *figures[0], *figures[1]))


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from django.conf import settings

    from agent_app.memory.chat_log import ChatEntry, chat_log_import
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console
    from tests.support.model import FakeModel

    quiet_console()
    ensure_ready()
    with user_scope(user_create()), FakeModel() as server:
        started = time.process_time()
        chat_log_import(ChatEntry(*message) for message in messages())
        print(f"Imported {MESSAGES:,} messages in {time.process_time() - started:.0f} s of CPU")
        report("Lexical")
        report("Lexical, naming a month", suffix=" in March")
        report("Lexical, filtered", since="2030-03-01", until="2030-03-31")
        server.embed = lambda text: [chance.gauss() for _ in range(DIMENSIONS)]
        settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY = server.url, server.key
        settings.EMBEDDING_MODEL = "random"
        add_vectors(settings.EMBEDDING_MODEL)
        report("Hybrid")
        report("Hybrid, filtered", since="2030-03-01", until="2030-03-31")


if __name__ == "__main__":
    main()
