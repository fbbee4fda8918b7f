"""Tools over the event log and the model's own earlier steps."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet

from agent_app.memory.event_queries import event_actions, events_find, thinking_steps
from agent_app.models import ConversationMessage
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, doc
from agent_app.toolkit.registry import Group, tool
from agent_app.tools.memory_common import Id, Limit, Words, days_between, named
from amaya_site.events.models import Event
from amaya_site.text import shorten

EVENTS = Group("events", "reminders sent, the log, your earlier reasoning")
CONVERSATION_NODE = "bot"
DETAIL_CHARS = 200
REASONING_CHARS = 800

Node = Annotated[Words, doc("bot, scheduler, admin, operator or project")]
NodeId = Annotated[Node, named("node_id", "node")]


@dataclass(frozen=True)
class EventView:
    at: datetime
    action: str
    node: str
    subject_id: str
    details: dict[str, Any]


@dataclass(frozen=True)
class Events:
    events: list[EventView]
    total: int
    known_actions: list[str]  # Given when nothing matched, in case a name was guessed wrongly.


@dataclass(frozen=True)
class Thought:
    at: datetime
    node: str
    reasoning: str
    steps: list[str]


@dataclass(frozen=True)
class Thoughts:
    thoughts: list[Thought]


@tool(group=EVENTS)
def query_recent_events(
    action: Action,
    limit: Limit = 15,
    about: Annotated[Words, doc("A word of the title")] = "",
    day: Day | None = None,
    action_filter: Words = "",
    node_filter: Words = "",
) -> Events:
    """The record of what you did, such as reminders sent."""
    return _events(
        events_find(action=action_filter, node=node_filter, about=about, within=days_between(day, day)), limit
    )


@tool(group=EVENTS)
def query_events_by_action(
    occasion: Action,
    /,
    action: Annotated[Words, doc("Such as reminder_sent, or a beginning such as task")],
    node_filter: Node = "",
    limit: Limit = 15,
    since: Day | None = None,
    until: Day | None = None,
) -> Events:
    """Logged events of one kind, the newest first."""
    return _events(events_find(action=action, node=node_filter, within=days_between(since, until)), limit)


@tool(group=EVENTS)
def query_events_by_node(
    action: Action,
    node_id: NodeId,
    action_filter: Words = "",
    limit: Limit = 15,
    since: Day | None = None,
    until: Day | None = None,
) -> Events:
    """What one actor did, the newest first."""
    return _events(events_find(action=action_filter, node=node_id, within=days_between(since, until)), limit)


@tool(group=EVENTS)
def query_thinking_process(
    action: Action,
    node_id: NodeId = CONVERSATION_NODE,
    task_id: Annotated[Id, doc("Or the id of a reminder, project or turn")] = "",
    limit: Limit = 5,
) -> Thoughts:
    """Why something was done: your reasoning and tool calls or, for another actor, its logged steps."""
    if node_id.strip().lower() not in ("", CONVERSATION_NODE):
        return Thoughts([_logged_step(event) for event in events_find(node=node_id, about=task_id)[:limit]])
    steps = thinking_steps(subject_id=task_id)
    return Thoughts([_thought(step) for step in (steps.exclude(turn=action.turn) if action.turn else steps)[:limit]])


def _events(found: QuerySet[Event], limit: int) -> Events:
    views = [EventView(e.at_utc, e.event_type, e.node, e.subject_id, _details(e)) for e in found[:limit]]
    return Events(views, found.count(), [] if views else event_actions())


def _details(event: Event) -> dict[str, Any]:
    return {name: _detail(value) for name, value in event.payload.items()}


def _detail(value: Any) -> Any:
    """An instant was stored as text in UTC. As a datetime, it is shown in the user's zone."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if (instant := datetime.fromisoformat(value)).tzinfo and 1900 <= instant.year <= 2999:
            return instant
    return shorten(value, DETAIL_CHARS)


def _thought(step: ConversationMessage) -> Thought:
    calls = [shorten(f"{call['name']}({call['arguments']})", DETAIL_CHARS) for call in step.calls]
    return Thought(step.at_utc, CONVERSATION_NODE, shorten(step.reasoning or step.content, REASONING_CHARS), calls)


def _logged_step(event: Event) -> Thought:
    reasoning = event.payload.get("reasoning") or event.payload.get("reason") or ""
    step = f"{event.event_type} {event.payload.get('title', '')}".strip()
    return Thought(event.at_utc, event.node, shorten(str(reasoning), REASONING_CHARS), [step])
