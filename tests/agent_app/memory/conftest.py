import pytest


@pytest.fixture
def recall(tool):
    """The texts that a search finds, the best first."""
    return lambda query, **options: [m["text"] for m in tool("query_l4_memory", query=query, **options)["memories"]]
