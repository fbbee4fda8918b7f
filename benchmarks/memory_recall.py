"""How much of the evidence for a question is among the first ten results of `query_l4_memory`.

    python -m benchmarks.memory_recall [--locomo FILE] [--embedding-url URL --embedding-model NAME]

data/memory_zh.jsonl is an invented year of chat in Chinese, model-labelled: `answers` lists the questions that a
message answers. FILE is LoCoMo (Maharana et al., 2024), whose authors labelled the evidence.
"""

import argparse
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import Any

import django

CHINESE_SET = Path(__file__).parent / "data" / "memory_zh.jsonl"
ASKED_AT = datetime(2031, 1, 15, tzinfo=UTC)
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}  # The fifth has no answers.


@dataclass(frozen=True)
class Conversation:
    name: str
    messages: list[tuple[datetime, str, str]]
    questions: list[tuple[str, str, list[str]]]  # Its category, the question, and the texts that answer it.


def chinese() -> Iterator[Conversation]:
    rows = [json.loads(line) for line in CHINESE_SET.read_text(encoding="utf-8").splitlines()]
    messages = [(datetime.fromisoformat(row["at"]), row["speaker"], row["text"]) for row in rows]
    yield Conversation("", messages, [("", q, [row["text"]]) for row in rows for q in row.get("answers", [])])


def locomo(file: Path) -> Iterator[Conversation]:
    for sample in json.loads(file.read_text(encoding="utf-8")):
        messages = dict(_locomo_messages(sample["conversation"]))
        questions = [
            (LOCOMO_CATEGORIES[qa["category"]], qa["question"], evidence)
            for qa in sample["qa"]
            if qa["category"] in LOCOMO_CATEGORIES
            and (evidence := [messages[key][2] for key in qa["evidence"] if key in messages])
        ]
        yield Conversation(sample["sample_id"], [*messages.values()], questions)


def _locomo_messages(talk: dict[str, Any]) -> Iterator[tuple[str, tuple[datetime, str, str]]]:
    for session in filter(re.compile(r"session_\d+").fullmatch, talk):
        at = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")  # noqa: DTZ007
        for turn in talk[session]:
            yield turn["dia_id"], (at, turn["speaker"], f"{turn['text']} {turn.get('blip_caption', '')}".strip())


def report(title: str, conversations: Iterator[Conversation]) -> None:
    shares = defaultdict(list)
    for conversation in conversations:
        for category, share in _measure(conversation):
            for part in {"", category, conversation.name}:
                shares[part].append(share)
    for part, values in sorted(shares.items()):
        print(f"{f'  {part}' if part else title:<16} recall@10 {mean(values):.3f} over {len(values)} questions")


def _measure(conversation: Conversation) -> Iterator[tuple[str, float]]:
    from django.utils import timezone

    from agent_app.memory.chat_log import ChatEntry, chat_log_import
    from agent_app.memory.search import embedding
    from agent_app.toolkit.action import Action
    from agent_app.toolkit.runner import run_tool
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create

    with user_scope(user_create()):
        chat_log_import(ChatEntry(*message) for message in conversation.messages)
        while due := embedding.next_due(now := timezone.now()):
            if due > now:
                raise SystemExit("The embedding service failed.")
            embedding.embed_waiting(now)
        for category, question, evidence in conversation.questions:
            answer = run_tool("query_l4_memory", {"query": question, "limit": 10}, Action(ASKED_AT)).result
            found = {memory["text"] for memory in answer["memories"]}
            yield category, mean(text in found for text in evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--embedding-url", default="")
    parser.add_argument("--embedding-model", default="")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from django.conf import settings

    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console

    quiet_console()
    ensure_ready()
    settings.EMBEDDING_BASE_URL, settings.EMBEDDING_MODEL = options.embedding_url, options.embedding_model
    report("Chinese", chinese())
    if options.locomo:
        report("LoCoMo", locomo(options.locomo))


if __name__ == "__main__":
    main()
