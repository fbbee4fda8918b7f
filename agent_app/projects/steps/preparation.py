"""Plans the design and search nodes that a node needs, and gathers what they come to."""

from collections.abc import Sequence

from agent_app.projects.model_calls import Assignment, Effort
from agent_app.projects.models import Node, NodeKind, Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.prompts import GATHERED_CHARS
from agent_app.projects.schemas import MAX_QUESTIONS, Division, Groundwork, Question

_HIGH_LEVELS = ("volume", "act")
_AFTER_PREPARATION: dict[str, Step] = {NodeKind.WRITE: Step.JUDGE, NodeKind.TASK: Step.BREAK_DOWN}


def prepare(work: Assignment) -> Outcome:
    done = [child.title for child in work.tree.children(work.node)]  # From before the user asked for changes.
    needed = work.ask_for(Groundwork, "prepare", Effort.PLANNING, most=MAX_QUESTIONS, done=done).groundwork
    return Outcome(Step.GATHER if needed or done else _AFTER_PREPARATION[work.node.kind], children=_nodes(needed))


def divide(work: Assignment) -> Outcome:
    questions = work.ask_for(Division, "divide", Effort.PLANNING, most=MAX_QUESTIONS).groundwork
    if work.node.kind == NodeKind.SEARCH:  # Or a design and a search could divide into each other without end.
        questions = [question.model_copy(update={"kind": "search"}) for question in questions]
    return Outcome(Step.GATHER, children=_nodes(questions))


def gather(work: Assignment) -> Outcome:
    node, children = work.node, work.tree.children(work.node)
    if not node.is_part:
        return Outcome(step_after_answering(work), node={"output": _merged(work, children)})
    designs = [child for child in children if child.kind == NodeKind.DESIGN]
    searches = [child for child in children if child.kind == NodeKind.SEARCH]
    if node is work.tree.root:
        designs = []  # They have gone into the overall design, which every step is shown.
    gathered = {"designs": _merged(work, designs), "findings": _merged(work, searches)}
    return Outcome(_AFTER_PREPARATION[node.kind], node=gathered)


def may_divide(work: Assignment) -> bool:
    """Not when its parent and its grandparent are both of its own kind."""
    return [ancestor.kind for ancestor in work.tree.ancestors(work.node)[:2]] != [work.node.kind] * 2


def step_after_answering(work: Assignment) -> Step:
    """A design made for the whole work, or for a volume or an act, goes on to update the overall design."""
    parent = work.tree.ancestors(work.node)[0]
    is_high_level = parent is work.tree.root or parent.level in _HIGH_LEVELS
    return Step.ADOPT if work.node.kind == NodeKind.DESIGN and is_high_level else Step.DONE


def _nodes(questions: Sequence[Question]) -> list[Node]:
    first_steps = {"design": Step.ROUTE, "search": Step.QUERY}
    return [Node(kind=one.kind, step=first_steps[one.kind], title=one.title, goal=one.goal) for one in questions]


def _merged(work: Assignment, nodes: Sequence[Node]) -> str:
    """What fits as it is costs no call, and loses nothing."""
    texts = [f"{node.title}:\n{node.output}" for node in nodes]
    if len(joined := "\n\n".join(texts)) <= GATHERED_CHARS:
        return joined
    return work.ask_for_text("gather", material=texts, most_chars=GATHERED_CHARS)
