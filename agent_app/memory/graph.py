"""Facts as a graph, in which each runs from its subject to its value."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from agent_app.memory.models import PERSONAL, Fact
from agent_app.memory.search.terms import holds_phrase

_THE_USER = frozenset(["i", "me", "my", "myself", "user", "the user", "我", "用户", "本人", "自己"])


@dataclass(frozen=True)
class Edge:
    fact: Fact
    hops: int


def entity_key(name: str) -> str:
    """The same for the ways in which one name gets written."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return "user" if key in _THE_USER else key


def graph_walk(entity: str, *, at: datetime, hops: int = 2, scope: str = PERSONAL, limit: int = 40) -> list[Edge]:
    """The facts that held `at`, within `hops` of the entity in either direction, the nearest first."""
    touching = _facts_by_entity(scope, at)
    key = entity_key(entity)
    frontier = [key] if key in touching else [name for name in touching if key and holds_phrase(name, key)]
    edges: dict[str, Edge] = {}
    for hop in range(1, hops + 1):
        found = [fact for name in frontier for fact in touching.pop(name, []) if fact.pk not in edges]
        edges |= {fact.pk: Edge(fact, hop) for fact in found}
        frontier = [entity_key(name) for fact in found for name in (fact.subject, fact.value)]
    return [*edges.values()][:limit]


def _facts_by_entity(scope: str, at: datetime) -> dict[str, list[Fact]]:
    held = Q(valid_from_utc__lte=at) & (Q(valid_until_utc=None) | Q(valid_until_utc__gt=at))
    touching = defaultdict(list)
    for fact in Fact.objects.filter(held, scope=scope).order_by("-created_at_utc", "-pk"):
        for name in {entity_key(fact.subject), entity_key(fact.value)} - {""}:
            touching[name].append(fact)
    return touching
