"""Runs a search from the question to the memories."""

from dataclasses import dataclass
from datetime import datetime

from agent_app.memory.models import PERSONAL, Passage
from agent_app.memory.search import lexical, literal, ranking, semantic
from agent_app.memory.search.index import MOST_INDEXED_CHARS, Source, index_catch_up, text_of
from agent_app.memory.search.periods import Period
from agent_app.memory.search.question import read_question
from agent_app.memory.search.terms import content_terms, index_terms
from agent_app.models import Turn

EXCERPT_CHARS = 1200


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
    vector = semantic.question_vector(question)
    ids = lexical.shortlist(question, counts) | (semantic.closest(question, vector) if vector else set())
    ids |= {pk + offset for pk in ids for offset in ranking.CONTEXT}
    own = {*Passage.objects.filter(message__turn=asked_in).values_list("pk", flat=True)} if asked_in else set()
    candidates = lexical.candidates(question, ids - own)
    meaning = semantic.meaning_scores(vector, candidates) if vector else {}
    best = ranking.rank(question, candidates, lexical.rarities(counts), meaning)
    if not any(term in counts for candidate in candidates.values() for term in candidate.terms):
        best = [pk for pk in dict.fromkeys([*literal.matches(question), *best]) if pk not in own]
    best = best[:limit]
    passages = Passage.objects.select_related(*Passage.Kind.values).in_bulk(best)
    return [Memory(p.kind, text_of(p.source), p.at_utc, p.source) for pk in best if (p := passages.get(pk))]


def excerpt(text: str, query: str) -> str:
    """All of an ordinary message. Of a very long one, the part that shares most words with the query."""
    if len(text) <= EXCERPT_CHARS:
        return text
    wanted = {*content_terms(query)}
    starts = range(0, min(len(text), MOST_INDEXED_CHARS), EXCERPT_CHARS // 2)
    start = max(starts, key=lambda at: len(wanted.intersection(index_terms(text[at : at + EXCERPT_CHARS]))))
    end = start + EXCERPT_CHARS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
