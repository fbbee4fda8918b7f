"""Keeps a long work knowable in a fixed space: summaries, the graph and the global state."""

from agent_app.projects.model_calls import Assignment
from agent_app.projects.models import Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.prompts import STATE_CHARS
from agent_app.projects.schemas import MOST_FACTS, Digest
from agent_app.projects.steps.preparation import step_after_answering
from amaya_site.text import shorten

_SUMMARY_CHARS = 800


def summarise(work: Assignment) -> Outcome:
    """Of a text or a design. A design is already searchable in full."""
    digest = work.ask_for(Digest, "summarise", material=[work.node.output], most=MOST_FACTS)
    changes = {"summary": digest.summary}
    if work.node.is_part:
        return Outcome(Step.TRACK, node=changes, note=digest.summary, facts=digest.facts)
    return Outcome(step_after_answering(work), node=changes, facts=digest.facts)


def track(work: Assignment) -> Outcome:
    state = work.ask_for_text("track", material=[work.node.output], most_chars=STATE_CHARS)
    is_latest = work.node is [leaf for leaf in work.tree.leaves() if leaf.words_written][-1]
    return Outcome(Step.DONE, node={"state": state, "wish": ""}, project={"global_state": state} if is_latest else {})


def aggregate(work: Assignment) -> Outcome:
    summaries = [f"{work.tree.label(part)}: {part.summary}" for part in work.tree.parts(work.node)]
    summary = shorten(work.ask_for_text("aggregate", material=summaries, most_chars=_SUMMARY_CHARS), _SUMMARY_CHARS)
    return Outcome(Step.DONE, node={"summary": summary}, note=summary)
