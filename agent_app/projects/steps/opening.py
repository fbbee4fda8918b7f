"""Expands the user's idea into a brief."""

from typing import Any

from agent_app.projects.levels import starting_level
from agent_app.projects.model_calls import Assignment, Effort
from agent_app.projects.models import Kind, Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.schemas import Brief, PlanBrief, WritingBrief
from amaya_site.text import render_text


def brief(work: Assignment) -> Outcome:
    if work.project.kind == Kind.PLAN:
        plan = work.ask_for(PlanBrief, "plan_brief", Effort.PLANNING)
        # A deadline that was given outright stands, until the user asks for changes.
        deadline = plan.deadline if work.project.wishes else work.project.deadline or plan.deadline
        plan = plan.model_copy(update={"deadline": deadline})
        return _opened(plan, root={"due": deadline}, project={"deadline": deadline})
    text = work.ask_for(WritingBrief, "writing_brief", Effort.PLANNING)
    level = starting_level(text.form, words=text.words, chapters=text.chapters)
    return _opened(text, root={"level": level, "words_wanted": text.words}, project={"form": text.form})


def _opened(answer: Brief, *, root: dict[str, Any], project: dict[str, Any]) -> Outcome:
    """The root's goal is shown above the outline, where the user can correct an assumption."""
    goal = "\n".join([answer.summary, *(f"• {assumption}" for assumption in answer.assumptions if assumption)])
    text = render_text("prompts/projects/brief_text.txt", brief=answer.model_dump(mode="json"))
    return Outcome(
        Step.PREPARE,
        node={"title": answer.title, "goal": goal, **root},
        project={"title": answer.title, "brief": text, **project},
    )
