"""Where a search node looks. The model chooses the words; the only address ever fetched is SEARXNG_URL."""

import json
import re
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from agent_app.memory.search.recall import memory_search
from agent_app.models import ConversationMessage
from agent_app.projects.models import Source
from amaya_site.text import one_line, shorten
from amaya_site.tls import tls_context
from tasks_app.models import Task
from tasks_app.selectors import matching, with_subtasks

EVERY_TASK = "*"
MOST_TASKS = 20
MOST_RESULTS = 5
TIMEOUT_SECONDS = 15
_MOST_BYTES = 2_000_000
_EXCERPT_CHARS = 700
_WEB_ADDRESS = re.compile(r"https?://[^\s<>]{1,1000}")


class WebUnavailable(Exception):
    """SearXNG did not answer, or not with results."""


def search_tasks(query: str, now: datetime) -> list[Source]:
    """Finished tasks too, with their subtasks, since a report is mostly about what has been done."""
    recent = Task.objects.order_by("-updated_at_utc", "pk")
    found = list((recent if query == EVERY_TASK else matching(recent, query))[:MOST_TASKS])
    found = found or [task for term in query.split()[:5] for task in matching(recent, term)[:MOST_RESULTS]]
    return [_source(Source.Origin.TASK, task.title, _task_text(task)) for task in with_subtasks(found)[:MOST_TASKS]]


def search_memory(query: str, now: datetime) -> list[Source]:
    """Amaya's own replies are no evidence of what the user said or did."""
    found = memory_search(query, now=now, limit=3 * MOST_RESULTS)
    theirs = [memory for memory in found if not _is_amayas(memory.source)]
    return [
        _source(Source.Origin.MEMORY, f"{timezone.localdate(memory.at)}, {shorten(memory.text, 60)}", memory.text)
        for memory in theirs[:MOST_RESULTS]
    ]


def search_web(query: str, now: datetime) -> list[Source]:
    if not settings.SEARXNG_URL:
        return []
    answer = _ask_searxng(query)
    results = answer.get("results") if isinstance(answer, dict) else None
    if not isinstance(results, list):
        raise WebUnavailable("the answer has no results")
    if not results and answer.get("unresponsive_engines"):
        raise WebUnavailable("its engines did not answer")
    pages = [page for page in results if isinstance(page, dict) and _WEB_ADDRESS.fullmatch(str(page.get("url")))]
    return [
        _source(Source.Origin.WEB, str(page.get("title") or page["url"]), str(page.get("content") or ""), page["url"])
        for page in pages[:MOST_RESULTS]
    ]


def _is_amayas(source: object) -> bool:
    return isinstance(source, ConversationMessage) and source.role == source.Role.ASSISTANT and not source.speaker


def _ask_searxng(query: str) -> Any:
    import httpx

    url, params, body = f"{settings.SEARXNG_URL}/search", {"q": query, "format": "json"}, b""
    try:
        with httpx.stream("GET", url, params=params, timeout=TIMEOUT_SECONDS, verify=tls_context()) as response:
            if not response.is_success:
                raise WebUnavailable(f"HTTP {response.status_code}")
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > _MOST_BYTES:
                    raise WebUnavailable("the answer is too long")
        return json.loads(body)
    except (httpx.HTTPError, ValueError, RecursionError) as error:
        raise WebUnavailable(type(error).__name__) from None


def _task_text(task: Task) -> str:
    times = {"starts": task.start_at_utc, "due": task.due_at_utc, "completed": task.completed_at_utc}
    facts = [task.status, *(f"{name} {timezone.localdate(at)}" for name, at in times.items() if at)]
    if task.parent_task:
        facts.append(f"part of “{shorten(task.parent_task.title, 60)}”")
    return f"({', '.join(facts)}) {task.content}"


def _source(origin: str, title: str, text: str, url: str = "") -> Source:
    title, excerpt = shorten(one_line(title), 150), shorten(one_line(text), _EXCERPT_CHARS)
    return Source(origin=origin, title=title, excerpt=excerpt, url=one_line(url))
