"""A task node is broken down until each piece can be sat down to."""

from agent_app.projects.levels import MOST_PARTS
from agent_app.projects.model_calls import Assignment, Effort
from agent_app.projects.models import Node, NodeKind, Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.schemas import Subtask, Subtasks

MOST_DEPTH = 3
MOST_TASKS = 72


def break_down(work: Assignment) -> Outcome:
    if len(work.tree.all_parts()) + MOST_PARTS > MOST_TASKS:
        return Outcome(Step.DONE)  # It stays one task, with the estimate that it has.
    may_divide = len(work.tree.ancestors(work.node)) + 1 < MOST_DEPTH
    tasks = work.ask_for(Subtasks, "break_down", Effort.PLANNING, most=MOST_PARTS, may_divide=may_divide).tasks
    return Outcome(Step.ADD_UP, children=[_node(task, may_divide) for task in tasks])


def _node(task: Subtask, may_divide: bool) -> Node:
    return Node(
        kind=NodeKind.TASK,
        step=Step.BREAK_DOWN if task.split and may_divide else Step.DONE,
        title=task.title,
        goal=task.notes,
        minutes=task.minutes,
        after=sorted({number - 1 for number in task.after}),
        not_before=task.not_before,
        due=task.due,
    )


def add_up(work: Assignment) -> Outcome:
    """The subtasks' estimates take the place of the first guess."""
    return Outcome(Step.DONE, node={"minutes": sum(part.minutes for part in work.tree.parts(work.node))})
