"""Keeps a long work knowable in a fixed space: summaries, the graph and the global state.

The text is written by now, so an unusable answer here costs only some of the notes on it.
"""

from agent_app.projects.model_calls import Assignment, UnusableAnswer
from agent_app.projects.models import Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.prompts import STATE_CHARS
from agent_app.projects.schemas import MOST_FACTS, Digest
from agent_app.projects.steps.preparation import step_after_answering
from amaya_site.text import shorten

_SUMMARY_CHARS = 800


def summarise(work: Assignment) -> Outcome:
    """Of a text or a design. A design is already searchable in full."""
    try:
        digest = work.ask_for(Digest, "summarise", material=[work.node.output], most=MOST_FACTS)
    except UnusableAnswer:
        digest = Digest.model_construct(summary=shorten(work.node.output, _SUMMARY_CHARS), facts=[])
    changes = {"summary": digest.summary}
    if work.node.is_part:
        return Outcome(Step.TRACK, node=changes, note=digest.summary, facts=digest.facts)
    return Outcome(step_after_answering(work), node=changes, facts=digest.facts)


def track(work: Assignment) -> Outcome:
    state = _text_or(work.project.global_state, work, "track", [work.node.output], STATE_CHARS)
    is_latest = work.node is [leaf for leaf in work.tree.leaves() if leaf.words_written][-1]
    return Outcome(Step.DONE, node={"state": state, "wish": ""}, project={"global_state": state} if is_latest else {})


def aggregate(work: Assignment) -> Outcome:
    summaries = [f"{work.tree.label(part)}: {part.summary}" for part in work.tree.parts(work.node)]
    summary = shorten(_text_or("\n".join(summaries), work, "aggregate", summaries, _SUMMARY_CHARS), _SUMMARY_CHARS)
    return Outcome(Step.DONE, node={"summary": summary}, note=summary)


def _text_or(default: str, work: Assignment, prompt: str, material: list[str], most_chars: int) -> str:
    try:
        return work.ask_for_text(prompt, material=material, most_chars=most_chars)
    except UnusableAnswer:
        return default
