"""Runs a search from the question to the memories."""

from dataclasses import dataclass
from datetime import datetime

from agent_app.memory.models import PERSONAL, Passage
from agent_app.memory.search import lexical, ranking
from agent_app.memory.search.index import Source, index_catch_up, text_of
from agent_app.memory.search.periods import Period
from agent_app.memory.search.question import read_question
from agent_app.models import Turn


@dataclass(frozen=True)
class Memory:
    kind: str
    text: str
    at: datetime
    source: Source


def memory_search(
    query: str,
    *,
    now: datetime,
    scope: str = PERSONAL,
    limit: int = 10,
    within: Period | None = None,
    asked_in: Turn | None = None,
) -> list[Memory]:
    """The best first. Call it outside any transaction, since it may ask the embedding service.

    `asked_in` is left out, or the question would be its own best answer.
    """
    index_catch_up()
    question = read_question(query, scope=scope, within=within, now=now)
    counts = lexical.term_counts(question.terms)
    ids = lexical.shortlist(question, counts)
    ids |= {pk + offset for pk in ids for offset in ranking.CONTEXT}
    if asked_in:
        ids -= {*Passage.objects.filter(message__turn=asked_in).values_list("pk", flat=True)}
    best = ranking.rank(question, lexical.candidates(question, ids), lexical.rarities(counts), {})[:limit]
    passages = Passage.objects.select_related(*Passage.Kind.values).in_bulk(best)
    return [Memory(p.kind, text_of(p.source), p.at_utc, p.source) for pk in best if (p := passages.get(pk))]
