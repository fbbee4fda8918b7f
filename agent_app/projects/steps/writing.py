"""A write node is judged, and then either split one level down or written."""

from functools import partial
from math import ceil

from agent_app.projects import citations, levels, prose
from agent_app.projects.model_calls import Assignment, Effort, UnusableAnswer
from agent_app.projects.models import Form, Node, NodeKind, Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.schemas import Parts, Verdict
from amaya_site.text import storable

# A draft's length as a share of what was asked for. Outside the first it is sent back, and outside the second refused.
_CLOSE_ENOUGH = (0.7, 1.4)
_BEARABLE = (0.15, 6)
_SPARE_WORDS = 30  # A very short part may always run a sentence over.
_MOST_CATCHING_UP = 0.25


def judge(work: Assignment) -> Outcome:
    """The model is asked only where the length and the level leave a choice."""
    below, words = levels.levels_below(work.project.form, work.node.level), work.node.words_wanted
    if "chapter" in below or (below and words > levels.MOST_WORDS_IN_ONE_GO):
        return Outcome(Step.SPLIT)
    if not below or words < levels.FEWEST_WORDS_TO_SPLIT:
        return Outcome(Step.DRAFT)
    return Outcome(Step.DRAFT if work.ask_for(Verdict, "judge", level=below[0]).atomic else Step.SPLIT)


def split(work: Assignment) -> Outcome:
    form, words = work.project.form, work.node.words_wanted
    level = levels.levels_below(form, work.node.level)[0]
    most_words = levels.capacity(form, level)

    def lengths(answer: Parts) -> list[int]:
        return levels.share_out(words, [part.words for part in answer.parts])

    def check(answer: Parts) -> None:
        if max(lengths(answer)) > most_words:
            raise UnusableAnswer(f"a {level} can have {most_words} words at most, so make more of them")

    counts = {"fewest": max(2, ceil(words / most_words)), "most": levels.MOST_PARTS}
    answer = work.ask_for(Parts, "split", Effort.PLANNING, check=check, level=level, counts=counts)
    parts = [_part(part.title, part.goal, level, n) for part, n in zip(answer.parts, lengths(answer), strict=True)]
    return Outcome(Step.AGGREGATE, children=parts)


def draft(work: Assignment) -> Outcome:
    node, words = work.node, _words_to_ask_for(work)
    sources = dict(work.project.sources.values_list("number", "url")) if work.project.form == Form.REPORT else {}
    text = work.ask(
        partial(_read_draft, work, words, sources),
        "draft",
        Effort.COMPOSING,
        material=[node.output],
        words=words,
        has_sources=bool(sources),
        is_whole=node is work.tree.root,
    )
    return Outcome(Step.SUMMARISE, node={"output": text, "words_written": _length(text)})


def _part(title: str, goal: str, level: str, words: int) -> Node:
    """A paragraph or two uses the research above it, and needs none of its own."""
    step = Step.PREPARE if words >= levels.FEWEST_WORDS_TO_SPLIT else Step.JUDGE
    return Node(kind=NodeKind.WRITE, step=step, title=title, goal=goal, level=level, words_wanted=words)


def _words_to_ask_for(work: Assignment) -> int:
    """Makes up for earlier parts that ran short or long, so that the whole comes to the length asked for."""
    if work.node.wish:
        return work.node.words_written
    planned = sum(leaf.words_wanted for leaf in work.tree.leaves() if not leaf.words_written)
    ratio = (work.tree.root.words_wanted - work.tree.words_written()) / planned
    return max(round(work.node.words_wanted * min(max(ratio, 1 - _MOST_CATCHING_UP), 1 + _MOST_CATCHING_UP)), 1)


def _read_draft(work: Assignment, words: int, sources: dict[int, str], reply: str, is_last_chance: bool) -> str:
    node, project = work.node, work.project
    urls = {*sources.values(), *citations.addresses(" ".join([project.goal, *project.wishes, node.wish]))}
    tidied = prose.tidied(storable(reply), title=node.title, keep_headings=node is work.tree.root)
    text = prose.outside_code(tidied, partial(citations.grounded, numbers=sources, urls=urls))
    # A wish may well be for something shorter or longer.
    shortest, longest = _BEARABLE if is_last_chance or node.wish else _CLOSE_ENOUGH
    fewest, most = sorted([words, words if node.wish else node.words_wanted])  # Catching up is not insisted on.
    if not shortest * fewest <= _length(text) <= longest * most + _SPARE_WORDS:
        raise UnusableAnswer(f"it has {_length(text)} words, and should have about {words}")
    has_invented = {*citations.cited(tidied)} - {*sources} or citations.addresses(tidied) - citations.addresses(text)
    if has_invented and project.form == Form.REPORT and not is_last_chance:
        raise UnusableAnswer("it has a citation or a link that is not in the findings; drop it, and what rests on it")
    return text


def _length(text: str) -> int:
    return levels.count_words(citations.relabelled(text, {}))
