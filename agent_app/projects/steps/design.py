"""A design node goes to a specialist, or is divided."""

from agent_app.projects.model_calls import Assignment, Effort
from agent_app.projects.models import Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.prompts import DESIGN_CHARS
from agent_app.projects.schemas import Routing, Specialist
from agent_app.projects.steps.preparation import may_divide


def route(work: Assignment) -> Outcome:
    choice = work.ask_for(Routing, "route", may_divide=may_divide(work)).specialist
    if choice == "split" and may_divide(work):
        return Outcome(Step.DIVIDE)
    return Outcome(Step.DESIGN, node={"specialist": Specialist.GENERAL if choice == "split" else choice})


def design(work: Assignment) -> Outcome:
    specialist = f"prompts/projects/specialists/{Specialist(work.node.specialist)}.txt"
    text = work.ask_for_text("design", Effort.COMPOSING, specialist=specialist, most_chars=DESIGN_CHARS * 2 // 3)
    return Outcome(Step.SUMMARISE, node={"output": text}, note=text)


def adopt(work: Assignment) -> Outcome:
    overall = f"{work.node.title}:\n{work.node.output}"
    if work.project.overall_design or len(overall) > DESIGN_CHARS:
        overall = work.ask_for_text("adopt", material=[overall], most_chars=DESIGN_CHARS)
    return Outcome(Step.DONE, project={"overall_design": overall})
