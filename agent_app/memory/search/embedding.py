"""The background job that gives each passage a vector, in the order of their ids."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet

from agent_app.llm.base import ContextOverflowError, LLMError
from agent_app.llm.failures import Cause, ServiceError
from agent_app.memory.models import Embedding, Passage
from agent_app.memory.search.index import index_catch_up, messages_to_index, text_of
from agent_app.memory.search.semantic import Vector, embed
from amaya_site.accounts.scope import user_transaction
from amaya_site.events.models import Bookmark
from amaya_site.events.services import bookmark_get, bookmark_set

logger = logging.getLogger(__name__)

BATCH_SIZE = 32
BATCHES_PER_RUN = 30
MOST_CHARS = 2000
LEAST_CHARS = 200
MESSAGES_WAIT = timedelta(seconds=30)  # They are still in the prompt, so one run can serve several.
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(seconds=15), timedelta(minutes=5)
_FAILING_SINCE, _RETRY_AT = "embedding_failing_since", "embedding_retry_at"
_NO_VECTOR = Vector(b"", b"")


def next_due(now: datetime) -> datetime | None:
    if not settings.EMBEDDING_MODEL:
        return None
    if _waiting().exists():
        due = now
    elif said_at := messages_to_index().values_list("at_utc", flat=True).first():
        due = min(said_at, now) + MESSAGES_WAIT
    else:
        return None
    return max(due, bookmark_get(_RETRY_AT) or due)


def embed_waiting(now: datetime) -> None:
    index_catch_up()
    for _ in range(BATCHES_PER_RUN):
        if not (passages := list(_waiting().select_related(*Passage.Kind.values)[:BATCH_SIZE])):
            return
        try:
            _store(passages, _vectors([_text(passage) for passage in passages]))
        except LLMError as error:
            logger.warning("Memory cannot be embedded just now, and is still found by its words: %s", error)
            _pause(now)
            return


@user_transaction
def _pause(now: datetime) -> None:
    """For as long as the outage has lasted, so that a blip is soon made good and a long one costs little."""
    since = bookmark_get(_FAILING_SINCE) or now
    bookmark_set(_FAILING_SINCE, at=since)
    bookmark_set(_RETRY_AT, at=now + min(max(now - since, SHORTEST_PAUSE), LONGEST_PAUSE))


def _waiting() -> QuerySet[Passage]:
    """Everything after the newest vector or, if another model made that, everything."""
    newest, model = Embedding.objects.order_by("-passage_id").values_list("passage_id", "model").first() or (0, "")
    return Passage.objects.filter(pk__gt=newest if model == settings.EMBEDDING_MODEL else 0).order_by("pk")


def _text(passage: Passage) -> str:
    speaker = passage.message.speaker if passage.message else ""
    return f"{speaker}: {text_of(passage.source)}".removeprefix(": ")[:MOST_CHARS]


def _vectors(texts: list[str]) -> list[Vector]:
    """Services limit the size of a batch and of a text, so a refusal is tried again in halves."""
    try:
        return embed(texts)
    except LLMError as error:
        if not _is_refusal(error):
            raise
    if half := len(texts) // 2:
        return _vectors(texts[:half]) + _vectors(texts[half:])
    if len(texts[0]) > LEAST_CHARS:
        return _vectors([texts[0][: len(texts[0]) // 2]])
    embed(["hello"])  # If this is refused too, the fault is the service's and not the text's.
    return [_NO_VECTOR]


def _is_refusal(error: LLMError) -> bool:
    return error.cause is Cause.REFUSED if isinstance(error, ServiceError) else isinstance(error, ContextOverflowError)


@user_transaction
def _store(passages: list[Passage], vectors: list[Vector]) -> None:
    model = settings.EMBEDDING_MODEL
    Bookmark.objects.filter(pk=_FAILING_SINCE).delete()
    Embedding.objects.filter(passage_id__gte=passages[0].pk).delete()  # Any there are another model's.
    alive = {*Passage.objects.filter(pk__in=[passage.pk for passage in passages]).values_list("pk", flat=True)}
    Embedding.objects.bulk_create(
        Embedding(passage_id=passage.pk, scope=passage.scope, model=model, signs=vector.signs, vector=vector.values)
        for passage, vector in zip(passages, vectors, strict=True)
        if passage.pk in alive
    )
