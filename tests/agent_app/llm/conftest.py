from contextlib import ExitStack

import pytest

from agent_app.llm import factory
from tests.support.gemini import FakeGemini
from tests.support.model import FakeModel
from tests.support.responses import FakeResponses

SERVERS = {"chat": FakeModel, "responses": FakeResponses, "gemini": FakeGemini}


@pytest.fixture
def serve(settings, user):
    """Starts a server for a protocol, and makes it the first choice or the backup."""

    def start(protocol, *, backup=False):
        server = servers.enter_context(SERVERS[protocol]())
        prefix = "BACKUP" if backup else "GEMINI" if protocol == "gemini" else "OPENAI"
        values = {"BASE_URL": server.url, "API_KEY": server.key, "API": protocol}
        for name, value in (values | {"FAST_MODEL": "quick", "SMART_MODEL": "deep", "MODEL": "spare"}).items():
            setattr(settings, f"{prefix}_{name}", value)
        if not backup:
            settings.LLM_PROVIDER = prefix.lower()
        return server

    factory._provider.cache_clear()  # Ports are reused, and a provider's standing would come with one.
    with ExitStack() as servers:
        yield start


@pytest.fixture
def chat(serve):
    return serve("chat")


@pytest.fixture
def spare(serve):
    return serve("chat", backup=True)


@pytest.fixture(params=SERVERS)
def any_server(request, serve):
    return serve(request.param)
