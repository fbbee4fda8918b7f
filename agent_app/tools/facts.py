"""Tools over facts and their graph."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Annotated

from agent_app.memory import facts
from agent_app.memory.actions import editing
from agent_app.memory.actions.forgetting import forget_with_receipt
from agent_app.memory.graph import graph_walk
from agent_app.memory.models import Fact
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, doc
from agent_app.toolkit.registry import tool
from agent_app.tools.memory_common import MEMORY, Id, Limit, Words
from amaya_site.errors import InvalidInput
from amaya_site.times import instant

_MOST_MENTIONS = 10


@dataclass(frozen=True)
class FactView:
    fact_id: str
    text: str
    subject: str
    relation: str
    value: str
    standing: bool
    source: str
    since: datetime
    until: datetime | None


@dataclass(frozen=True)
class Brief:
    fact_id: str
    text: str


@dataclass(frozen=True)
class Remembered:
    fact_id: str
    may_conflict: list[Brief]


@dataclass(frozen=True)
class Facts:
    facts: list[FactView]
    total: int


@dataclass(frozen=True)
class Corrected(FactView):
    others_with_old_name: list[Brief]


@dataclass(frozen=True)
class Forgotten:
    forgotten: bool = True
    kept_but_may_hold_it: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Relation:
    fact_id: str
    subject: str
    relation: str
    value: str
    hops: int


@dataclass(frozen=True)
class Relations:
    relations: list[Relation]


@tool(writes=True, rare=("since", "when"))
def remember_fact(
    action: Action,
    text: str,
    subject: str = "",
    relation: str = "",
    value: str = "",
    replaces: Id = "",
    since: Day | None = None,
    standing: Annotated[bool, doc("Always keep in view: a preference, an allergy")] = False,
) -> Remembered:
    """Keep one lasting fact about the user. If one in may_conflict is outdated, repeat with its id in replaces."""
    fact = editing.remember(
        action,
        text=text,
        subject=subject,
        relation=relation,
        value=value,
        is_standing=standing,
        valid_from=instant(since) if since else None,
        replaces=facts.fact_get(replaces) if replaces else None,
    )
    return Remembered(fact.pk, [Brief(other.pk, other.text) for other in facts.facts_in_conflict(fact, now=action.now)])


@tool(writes=True, group=MEMORY)
def correct_fact(
    action: Action,
    fact_id: Id,
    text: str | None = None,
    subject: str | None = None,
    relation: str | None = None,
    value: str | None = None,
    since: Day | None = None,
    standing: bool | None = None,
) -> Corrected:
    """Fix a fact that was stored wrongly. If it was true and has changed, use remember_fact with replaces."""
    wording = {"text": text, "subject": subject, "relation": relation, "value": value}
    given = {**wording, "is_standing": standing, "valid_from_utc": since and instant(since)}
    if not (changes := {name: new for name, new in given.items() if new is not None}):
        raise InvalidInput("Give at least one thing to correct.")
    fact = facts.fact_get(fact_id)
    others = editing.correct(action, fact, changes)
    return Corrected(**vars(_view(fact)), others_with_old_name=[Brief(other.pk, other.text) for other in others])


@tool(writes=True, group=MEMORY)
def retire_fact(action: Action, fact_id: Id, ended: Day | None = None) -> FactView:
    """Mark a fact as no longer true. It can still be found as history."""
    fact = facts.fact_get(fact_id)
    editing.retire(action, fact, at=instant(ended) if ended else action.now)
    return _view(fact)


@tool(writes=True, group=MEMORY)
def merge_facts(action: Action, fact_ids: list[Id], text: Annotated[str, doc("Better wording")] = "") -> FactView:
    """Merge facts that say the same thing into the first."""
    named = [facts.fact_get(fact_id) for fact_id in dict.fromkeys(fact_ids)]
    return _view(editing.merge(action, named, text=text))


@tool(writes=True, group=MEMORY)
def forget_fact(action: Action, fact_id: Id) -> Forgotten:
    """Only when the user asks: erase one fact. Its receipt asks them about other notes that may hold it."""
    traces = forget_with_receipt(action, facts.fact_get(fact_id))
    kept = [mention.line for mention in traces.mentions[:_MOST_MENTIONS]]
    return Forgotten(kept_but_may_hold_it=[*kept, *(f"The skill {name}" for name in traces.skills)])


@tool(group=MEMORY)
def list_facts(action: Action, limit: Limit = 30, skip: Annotated[int, doc("For paging", ge=0, le=10**6)] = 0) -> Facts:
    """The facts that hold now, the newest first."""
    current = facts.facts_current(action.now)
    return Facts([_view(fact) for fact in current[skip : skip + limit]], current.count())


@tool(group=MEMORY)
def query_fact_graph(
    action: Action,
    entity: Annotated[Words, doc("A name, or 'user'")],
    hops: Annotated[int, doc("1 to 4", ge=1, le=4)] = 2,
    on: Annotated[Day | None, doc("As things stood on this day")] = None,
) -> Relations:
    """Follow subject-relation-value links, for questions such as "where does my sister's husband work?"."""
    edges = graph_walk(entity, at=_end_of(on) if on else action.now, hops=hops)
    return Relations([Relation(e.fact.pk, e.fact.subject, e.fact.relation, e.fact.value, e.hops) for e in edges])


def _end_of(day: date) -> datetime:
    return instant(day + timedelta(days=1)) - timedelta(microseconds=1)


def _view(fact: Fact) -> FactView:
    edge = (fact.subject, fact.relation, fact.value)
    return FactView(fact.pk, fact.text, *edge, fact.is_standing, fact.source, fact.valid_from_utc, fact.valid_until_utc)
