"""Each step is a function from an `Assignment` to an `Outcome`. docs/project-engine.md draws their order."""

from collections.abc import Callable

from agent_app.projects.model_calls import Assignment
from agent_app.projects.models import Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.steps import design, opening, planning, preparation, search, summaries, writing

STEPS: dict[str, Callable[[Assignment], Outcome]] = {
    Step.BRIEF: opening.brief,
    Step.PREPARE: preparation.prepare,
    Step.DIVIDE: preparation.divide,
    Step.GATHER: preparation.gather,
    Step.ROUTE: design.route,
    Step.DESIGN: design.design,
    Step.ADOPT: design.adopt,
    Step.QUERY: search.query,
    Step.SEARCH: search.search,
    Step.JUDGE: writing.judge,
    Step.SPLIT: writing.split,
    Step.DRAFT: writing.draft,
    Step.SUMMARISE: summaries.summarise,
    Step.TRACK: summaries.track,
    Step.AGGREGATE: summaries.aggregate,
    Step.BREAK_DOWN: planning.break_down,
    Step.ADD_UP: planning.add_up,
}
