from django.utils import timezone

from agent_app.memory.facts import fact_remember
from agent_app.memory.graph import graph_walk
from agent_app.memory.project_notes import note_save, scope_delete
from agent_app.memory.search.index import index_rebuild
from agent_app.memory.search.recall import memory_search


def found(query, **options):
    return [memory.text for memory in memory_search(query, now=timezone.now(), **options)]


def write_a_novel():
    now = timezone.now()
    note_save(scope="novel", key="design", text="The lighthouse keeper lives on Mars", now=now)
    fact_remember(scope="novel", text="I live on Mars", subject="I", relation="live", value="Mars", now=now)


def test_fiction_stays_out_of_the_users_searches_and_graph(user):
    write_a_novel()
    fact_remember(text="I live in Leeds", subject="I", relation="live", value="Leeds", now=timezone.now())
    assert found("where do I live") == ["I live in Leeds"]
    assert [edge.fact.value for edge in graph_walk("me", at=timezone.now())] == ["Leeds"]
    assert found("living", scope="novel") == ["I live on Mars", "The lighthouse keeper lives on Mars"]


def test_a_note_replaces_the_one_with_its_key(user):
    write_a_novel()
    note_save(scope="novel", key="design", text="The lighthouse is abandoned", now=timezone.now())
    assert found("lighthouse keeper", scope="novel") == ["The lighthouse is abandoned"]


def test_a_deleted_scope_leaves_nothing_to_find(user):
    write_a_novel()
    scope_delete("novel")
    assert found("Mars", scope="novel") == []


def test_a_rebuilt_index_keeps_scopes_apart(user):
    write_a_novel()
    index_rebuild()
    assert (len(found("Mars", scope="novel")), found("Mars")) == (2, [])
