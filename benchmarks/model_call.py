"""What one model call costs Amaya itself: a 16 KB request to an instant loopback model, by each protocol.

Run it with `python -m benchmarks.model_call`. The times include the loopback server, which shares the process.
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial

import django

CALLS = 200


def measure(label: str, call: Callable[[], object]) -> None:
    call()
    seconds = []
    cpu_before = time.thread_time()
    for _ in range(CALLS):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    cpu = (time.thread_time() - cpu_before) / CALLS
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"{label:<10} median {median * 1000:5.1f} ms   p95 {slow * 1000:5.1f} ms   own CPU {cpu * 1000:5.1f} ms")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from django.test import override_settings

    from agent_app.llm import gateway
    from agent_app.llm.base import LLMRequest, Message, ToolSpec
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console
    from tests.support.gemini import FakeGemini
    from tests.support.model import KEY, FakeModel
    from tests.support.responses import FakeResponses

    fields = {f"field_{n}": {"type": "string", "description": "What this field is for."} for n in range(6)}
    tools = [ToolSpec(f"tool_{n}", "Does a thing. " * 6, {"type": "object", "properties": fields}) for n in range(16)]
    history = [Message("assistant" if n % 2 else "user", "A line of talk. " * 8) for n in range(21)]
    request = LLMRequest("Be kind. " * 330, history, tools)

    quiet_console()
    ensure_ready()
    with user_scope(user_create()), FakeModel() as chat, FakeResponses() as responses, FakeGemini() as gemini:
        for label, values in {
            "chat": {"OPENAI_API": "chat", "OPENAI_BASE_URL": chat.url},
            "responses": {"OPENAI_API": "responses", "OPENAI_BASE_URL": responses.url},
            "gemini": {"LLM_PROVIDER": "gemini", "GEMINI_BASE_URL": gemini.url},
        }.items():
            with override_settings(OPENAI_API_KEY=KEY, GEMINI_API_KEY=KEY, **values):
                measure(label, partial(gateway.ask, request))


if __name__ == "__main__":
    main()
