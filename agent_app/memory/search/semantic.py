"""Search by meaning: a scan of every vector's signs, then exact cosines for the closest."""

import json
import logging
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from agent_app.llm.base import LLMError, LLMUnavailableError
from agent_app.llm.factory import embedding_provider
from agent_app.llm.failures import ServiceError
from agent_app.memory.models import Embedding
from agent_app.memory.search.lexical import SHORTLIST, fetch, overlapping
from agent_app.memory.search.question import Question

logger = logging.getLogger(__name__)

QUERY_TIMEOUT_SECONDS = 3  # Someone is waiting, and words alone give a fair answer.
CLOSEST_BY_SIGNS = 600


@dataclass(frozen=True)
class Vector:
    signs: bytes
    values: bytes


def embed(texts: Sequence[str], *, timeout_seconds: float | None = None) -> list[Vector]:
    """Raises `LLMError`."""
    from agent_app.memory.search import vectors

    provider = embedding_provider()
    if provider is None or provider.standing.is_skipped(timezone.now()):
        raise LLMUnavailableError("No embedding model is answering.")
    try:
        answers = provider.client.embed(texts, timeout_seconds=timeout_seconds)
    except ServiceError as error:
        provider.standing.note_failure(error.cause, timezone.now())
        raise
    provider.standing.note_success()
    return [Vector(*vectors.pack(answer)) for answer in answers]


def question_vector(question: Question) -> Vector | None:
    """None when the search must go by words alone."""
    stored = Embedding.objects.filter(scope=question.scope, model=settings.EMBEDDING_MODEL)
    if not (settings.EMBEDDING_MODEL and question.text.strip() and stored.exists()):
        return None
    try:
        [vector] = embed([question.text], timeout_seconds=QUERY_TIMEOUT_SECONDS)
    except LLMError as error:
        logger.warning("Memory is searched by words alone: %s", error)
        return None
    return vector if vector.values else None


def closest(question: Question, vector: Vector) -> set[int]:
    from agent_app.memory.search import vectors

    # Joined in SQL, because handing Python a row for each passage takes longer than all the arithmetic.
    sql = """SELECT group_concat(passage_id), CAST(group_concat(signs, '') AS BLOB) FROM memory_embedding
             WHERE scope = %s AND model = %s AND length(signs) = %s"""
    parameters = [question.scope, settings.EMBEDDING_MODEL, len(vector.signs)]
    if question.within:
        condition, edges = overlapping([question.within])
        sql += f" AND passage_id IN (SELECT id FROM memory_passage p WHERE p.scope = %s AND {condition})"
        parameters += [question.scope, *edges]
    [(joined_ids, signs)] = fetch(sql, parameters)
    if signs is None:
        return set()
    ids = joined_ids.split(",")
    cosines = _cosines(vector, [int(ids[at]) for at in vectors.closest_by_signs(vector.signs, signs, CLOSEST_BY_SIGNS)])
    return set(sorted(cosines, key=cosines.__getitem__, reverse=True)[:SHORTLIST])


def meaning_scores(vector: Vector, ids: Collection[int]) -> dict[int, float]:
    """From 0 for the middling to 1 for the closest, since each model has its own range of cosines."""
    cosines = _cosines(vector, ids)
    if not cosines:
        return {}
    floor, best = statistics.median([0, *cosines.values()]), max(cosines.values())
    return {pk: (cosine - floor) / (best - floor) for pk, cosine in cosines.items() if cosine > floor}


def _cosines(vector: Vector, ids: Collection[int]) -> dict[int, float]:
    from agent_app.memory.search import vectors

    rows = fetch(
        """SELECT passage_id, vector FROM json_each(%s) wanted CROSS JOIN memory_embedding ON passage_id = wanted.value
           WHERE model = %s AND length(vector) = %s""",
        [json.dumps(sorted(ids)), settings.EMBEDDING_MODEL, len(vector.values)],
    )
    stored = dict(rows)
    return dict(zip(stored, vectors.cosines(vector.values, [*stored.values()]), strict=True))
