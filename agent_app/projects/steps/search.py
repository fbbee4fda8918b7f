"""A search node chooses its queries, or is divided. Its findings rest on what the queries return, and nothing else."""

import logging
from collections.abc import Sequence
from itertools import chain, zip_longest

from agent_app.projects import citations, retrieval
from agent_app.projects.model_calls import Assignment, UnusableAnswer
from agent_app.projects.models import Project, Source, Step
from agent_app.projects.outcomes import Outcome
from agent_app.projects.prompts import GATHERED_CHARS
from agent_app.projects.schemas import MOST_QUERIES, Enquiry
from agent_app.projects.steps.preparation import may_divide

logger = logging.getLogger(__name__)

MOST_SOURCES = 30  # For one node.
_PLACES = {"tasks": retrieval.search_tasks, "memory": retrieval.search_memory, "web": retrieval.search_web}
_NOTHING_FOUND = "Nothing was found, so nothing on this may be stated as a sourced fact."


def query(work: Assignment) -> Outcome:
    def check(enquiry: Enquiry) -> None:
        if not (may_divide(work) or enquiry.web or enquiry.tasks or enquiry.memory):
            raise UnusableAnswer("this question cannot be split any further, so give queries")

    enquiry = work.ask_for(Enquiry, "query", check=check, may_divide=may_divide(work), most=MOST_QUERIES)
    if enquiry.split and may_divide(work):
        return Outcome(Step.DIVIDE)
    queries = [[place, words] for place in _PLACES for words in getattr(enquiry, place)]
    return Outcome(Step.SEARCH, node={"queries": queries})


def search(work: Assignment) -> Outcome:
    found, missed_the_web = _retrieve(work)
    sources, new = _numbered(work.project, found)
    findings = _NOTHING_FOUND
    if sources:
        material = [f"[S{one.number}] ({one.origin}) {one.title}: {one.excerpt}" for one in sources]
        reply = work.ask_for_text("search", material=material, most_chars=GATHERED_CHARS // 2)
        findings = citations.grounded(reply, numbers=[one.number for one in sources], urls=[])
    return Outcome(
        Step.DONE,
        node={"output": findings},
        project={"missed_the_web": True} if missed_the_web else {},
        sources=new,
        note=findings if sources else "",
    )


def _retrieve(work: Assignment) -> tuple[list[Source], bool]:
    """The best of each query first. Without the web the work goes on, and the user is told."""
    results, missed_the_web = [], False
    for place, words in work.node.queries:
        try:
            results.append(_PLACES[place](words, work.now))
        except retrieval.WebUnavailable as error:
            logger.warning("Web search failed: %s", error)
            missed_the_web = True
    return list(filter(None, chain.from_iterable(zip_longest(*results)))), missed_the_web


def _numbered(project: Project, found: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """All the sources, each with the one number that it has in this project, and those of them that are new."""
    numbers = {_identity(source): source.number for source in project.sources.all()}
    last_stored = len(numbers)
    sources = list({_identity(source): source for source in found}.values())[:MOST_SOURCES]
    for source in sources:
        source.project, source.number = project, numbers.setdefault(_identity(source), len(numbers) + 1)
    return sources, [source for source in sources if source.number > last_stored]


def _identity(source: Source) -> tuple[str, ...]:
    return (source.url,) if source.url else (source.origin, source.title, source.excerpt)
