"""The SQL side of a search: FTS5 narrows any number of passages to a few hundred, in bounded time."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from agent_app.memory.search.periods import Period
from agent_app.memory.search.question import Question
from amaya_site.accounts.scope import user_database

MOST_SCORED = 2000  # FTS5's ranking is the costly step, so one query applies it to no more rows than this.
SHORTLIST = 60
SIDE_LIST = 25

_BEST = """
    SELECT id FROM (
        SELECT p.id, bm25(memory_search, 1, 0.2, 0) AS badness
        FROM memory_search CROSS JOIN memory_passage p ON p.id = memory_search.rowid
        WHERE memory_search MATCH %s AND p.scope = %s AND {conditions}
        ORDER BY memory_search.rowid DESC LIMIT %s
    ) ORDER BY badness, id DESC LIMIT %s
"""


@dataclass(slots=True)
class Candidate:
    """The columns of a passage that ranking reads. Making a thousand model instances would take most of the time."""

    id: int
    kind: str
    at: datetime
    until: datetime | None
    asks: bool
    speaker: list[str]
    terms: list[str]


def term_counts(terms: Sequence[str]) -> dict[str, int]:
    """How many passages hold each term, the rarest first. Terms that none holds are left out."""
    sql = "SELECT count(*) FROM memory_search WHERE memory_search MATCH %s"
    counts = {term: fetch(sql, [f'"{term}"'])[0][0] for term in terms}
    return {term: counts[term] for term in sorted(counts, key=counts.__getitem__) if counts[term]}


def rarities(counts: dict[str, int]) -> dict[str, float]:
    """BM25's inverse document frequency."""
    total = max([fetch("SELECT count(*) FROM memory_passage", [])[0][0], *counts.values()])
    return {term: math.log(1 + (total - count + 0.5) / (count + 0.5)) for term, count in counts.items()}


def shortlist(question: Question, counts: dict[str, int]) -> set[int]:
    """The ids worth ranking. Facts and named dates get lists of their own, so that chatter cannot crowd them out."""
    ids: set[int] = set()
    if counts:
        rare, common = _split_by_cost(counts)
        ids.update(_best(question, _any_of(rare) if rare else " AND ".join(f'"{term}"' for term in common[:2])))
        if len(ids) < SHORTLIST and common:
            ids.update(_best(question, _any_of(common[:3])))
        ids.update(_best(question, f"kind: (fact OR summary OR note) AND {_any_of([*counts])}", most=SIDE_LIST))
        if question.named_periods:
            ids.update(_best(question, _any_of(rare or common[:1]), question.named_periods, most=SIDE_LIST))
    return ids.union(_latest_in_period(question))


def candidates(question: Question, ids: Collection[int]) -> dict[int, Candidate]:
    """Those of `ids` that exist and pass the question's filters."""
    condition, parameters = overlapping([question.within] if question.within else [])
    rows = fetch(
        f"""SELECT p.id, kind, at_utc || '', until_utc || '', asks, speaker, terms
            FROM json_each(%s) wanted CROSS JOIN memory_passage p ON p.id = wanted.value
            WHERE scope = %s AND {condition}""",
        [json.dumps(sorted(ids)), question.scope, *parameters],
    )
    return {
        pk: Candidate(pk, kind, _instant(at), _instant(until) if until else None, asks, speaker.split(), terms.split())
        for pk, kind, at, until, asks, speaker, terms in rows
    }


def holding_any(terms: Collection[str]) -> list[tuple[int, str]]:
    """The id and terms of every passage that holds any of these."""
    sql = "SELECT rowid, terms FROM memory_search WHERE memory_search MATCH %s"
    return fetch(sql, [_any_of([*terms])]) if terms else []


def overlapping(periods: Sequence[Period]) -> tuple[str, list[Any]]:
    """SQL for a passage `p` that was said, or held, in any of the periods. With none, every passage passes."""
    condition = " OR ".join(["p.at_utc < %s AND (p.until_utc IS NULL OR p.until_utc >= %s)"] * len(periods))
    adapt = user_database().ops.adapt_datetimefield_value
    return f"({condition or 'TRUE'})", [adapt(edge) for period in periods for edge in (period.end, period.start)]


def fetch(sql: str, parameters: Sequence[Any]) -> list[Any]:
    with user_database().cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def _split_by_cost(counts: dict[str, int]) -> tuple[list[str], list[str]]:
    """The rare terms find the shortlist. The common ones only help to rank it."""
    rare, matches = [], 0
    for term, count in counts.items():
        if (matches := matches + count) <= MOST_SCORED:
            rare.append(term)
    return rare, [*counts][len(rare) :]


def _any_of(terms: Sequence[str]) -> str:
    """Terms are letters and digits only, so quoting keeps them from being read as FTS5's operators."""
    return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"


def _best(question: Question, expression: str, periods: Sequence[Period] = (), *, most: int = SHORTLIST) -> list[int]:
    within, within_parameters = overlapping([question.within] if question.within else [])
    named, named_parameters = overlapping(periods)
    parameters = [expression, question.scope, *within_parameters, *named_parameters, MOST_SCORED, most]
    return [pk for (pk,) in fetch(_BEST.format(conditions=f"{within} AND {named}"), parameters)]


def _latest_in_period(question: Question) -> list[int]:
    """A question such as "what did we talk about yesterday?" shares no word with its answer."""
    sql = (
        "SELECT id FROM memory_passage WHERE scope = %s AND at_utc >= %s AND at_utc < %s ORDER BY at_utc DESC LIMIT %s"
    )
    adapt = user_database().ops.adapt_datetimefield_value
    ids: list[int] = []
    for period in question.named_periods:
        ids += [
            pk for (pk,) in fetch(sql, [question.scope, adapt(period.start), adapt(period.end), SIDE_LIST - len(ids)])
        ]
    return ids


def _instant(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)
