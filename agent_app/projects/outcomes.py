"""What a step has come to, and the storing of it. It is stored whole or not at all, so a crash only repeats a step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from agent_app.memory.facts import fact_remember, fact_retire, facts_current
from agent_app.memory.graph import entity_key
from agent_app.memory.project_notes import note_save
from agent_app.projects.models import Node, Project, Source, Step
from agent_app.projects.schemas import Relation
from agent_app.projects.tree import Tree

_NOTE_CHARS = 1000  # A note is ranked whole, so a long text is kept as several.


@dataclass(frozen=True)
class Outcome:
    then: Step  # The node's next step, which it takes when `children` are done.
    node: dict[str, Any] = field(default_factory=dict)
    project: dict[str, Any] = field(default_factory=dict)
    children: Sequence[Node] = ()  # Their `after` counts from the first of them.
    sources: Sequence[Source] = ()
    note: str = ""  # For later steps to search.
    facts: Sequence[Relation] | None = None  # For the graph, in place of those that the node gave before.


def outcome_store(tree: Tree, node: Node, outcome: Outcome, *, now: datetime) -> None:
    """Call it in a transaction."""
    project = tree.project
    node.store(step=outcome.then, **outcome.node)
    project.store(updated_at_utc=now, **outcome.project)
    first_position = max((child.position for child in tree.children(node)), default=-1) + 1
    for position, child in enumerate(outcome.children, first_position):
        child.project, child.parent, child.position = project, node, position
        child.after = [first_position + index for index in child.after]
    Node.objects.bulk_create(outcome.children)
    Source.objects.bulk_create(outcome.sources)
    for number, text in enumerate(_passages(outcome.note)):
        note_save(scope=project.pk, key=f"{node.pk}:{number}", text=f"{tree.label(node)}: {text}", now=now)
    if outcome.facts is not None:
        _facts_replace(project, node, outcome.facts, now)


def _passages(text: str) -> Iterator[str]:
    while len(text) > _NOTE_CHARS:
        ends = (text.rfind(end, _NOTE_CHARS // 3, _NOTE_CHARS) + 1 for end in ("\n", "。", ". ", " "))
        cut = next(filter(None, ends), _NOTE_CHARS)
        yield text[:cut].strip()
        text = text[cut:].strip()
    if text:
        yield text


def _facts_replace(project: Project, node: Node, relations: Sequence[Relation], now: datetime) -> None:
    changed = {_topic(relation.subject, relation.relation) for relation in relations if relation.changed}
    kept = set()
    for fact in facts_current(now, scope=project.pk):
        if fact.pk in node.fact_ids or _topic(fact.subject, fact.relation) in changed:
            fact_retire(fact=fact, at=now, now=now)
        else:
            kept.add(fact.pk)
    edges = [relation.model_dump(exclude={"changed"}) for relation in relations]
    stated = {fact_remember(text=" ".join(edge.values()), scope=project.pk, now=now, **edge).pk for edge in edges}
    node.store(fact_ids=sorted(stated - kept))


def _topic(subject: str, relation: str) -> tuple[str, str]:
    return entity_key(subject), entity_key(relation)
