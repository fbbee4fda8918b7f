"""Keeps the search index in step with what is stored."""

from collections.abc import Iterable

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from agent_app.memory.models import Fact, Note, Passage, Summary
from agent_app.memory.search.terms import index_terms
from agent_app.models import ConversationMessage
from amaya_site.accounts.batches import let_other_writers_in
from amaya_site.accounts.scope import user_atomic, user_database, user_transaction
from amaya_site.jobs.wakeups import wake

Source = ConversationMessage | Fact | Summary | Note

INDEX_CHANGED = "memory_index_changed"
BATCH_SIZE = 500  # Rows for each transaction, which holds up this user's reminders while it lasts.
MOST_INDEXED_CHARS = 50_000
PAGES_PER_MERGE = 200


def spoken_messages() -> QuerySet[ConversationMessage]:
    """What the user and Amaya said to each other, less whatever repeats a forgotten fact."""
    spoken = ConversationMessage.objects.exclude(role=ConversationMessage.Role.TOOL).exclude(content="")
    return spoken.filter(turn__withheld=None)


def user_spoke() -> Exists:
    """A filter for turns or messages: whether the turn is the user's, rather than something Amaya said unasked."""
    return Exists(ConversationMessage.objects.filter(turn=OuterRef("turn_id"), role=ConversationMessage.Role.USER))


def searchable_messages() -> QuerySet[ConversationMessage]:
    """Less what Amaya said unasked: a year of "take your pills" would bury what was said about them.

    An imported message names its speaker, and is a turn by itself.
    """
    return spoken_messages().filter(user_spoke() | ~Q(speaker=""))


def messages_to_index() -> QuerySet[ConversationMessage]:
    newest = Passage.objects.aggregate(newest=Max("message_id"))["newest"]
    return searchable_messages().filter(pk__gt=newest or 0).order_by("pk")


def index_catch_up() -> None:
    """Messages are indexed when they are first needed, so that storing one adds nothing to a reply's time."""
    while messages_to_index().exists():
        with user_atomic():
            index_add(messages_to_index()[:BATCH_SIZE])
        if messages_to_index().exists():
            let_other_writers_in()


@user_transaction
def index_add(sources: Iterable[Source]) -> None:
    Passage.objects.bulk_create(map(_passage, sources))
    wake(INDEX_CHANGED)


@user_transaction
def index_update(source: Fact | Summary | Note) -> None:
    """Replaces the entry rather than editing it, so that its vector is computed afresh."""
    Passage.objects.filter(**{type(source).__name__.lower(): source}).delete()
    index_add([source])


def index_rebuild() -> None:
    """Makes the whole index anew. Call it after loading or changing rows in bulk."""
    with user_atomic(), user_database().cursor() as cursor:
        cursor.execute("DELETE FROM memory_embedding")
        cursor.execute("DELETE FROM memory_passage")
    for model in (Fact, Summary, Note):
        while (waiting := model.objects.filter(passage=None)[:BATCH_SIZE]).exists():
            with user_atomic():
                index_add(waiting)
    index_catch_up()


def index_purge() -> None:
    """FTS5 only marks an entry as deleted. This rewrites the index without such entries' words."""
    with user_database().cursor() as cursor:
        pages = -PAGES_PER_MERGE  # A negative count starts a merge of everything, and a positive one carries it on.
        while True:
            before = cursor.execute("SELECT total_changes()").fetchone()[0]
            cursor.execute("INSERT INTO memory_search(memory_search, rank) VALUES ('merge', %s)", [pages])
            if cursor.execute("SELECT total_changes()").fetchone()[0] - before < 2:
                return
            pages = PAGES_PER_MERGE


def text_of(source: Source) -> str:
    return source.content if isinstance(source, ConversationMessage) else source.text


def _passage(source: Source) -> Passage:
    text = text_of(source)[:MOST_INDEXED_CHARS]
    match source:
        case ConversationMessage():
            passage = Passage(kind=Passage.Kind.MESSAGE, message=source, speaker=" ".join(index_terms(source.speaker)))
            passage.asks = any(mark in text for mark in "?？")
        case Fact():
            passage = Passage(kind=Passage.Kind.FACT, fact=source, scope=source.scope)
            parts = (source.subject, source.relation, source.value)
            text = " ".join([text, *(part for part in parts if part not in text)])
        case Summary():
            passage = Passage(kind=Passage.Kind.SUMMARY, summary=source)
            text = " ".join([text, *source.tags])
        case Note():
            passage = Passage(kind=Passage.Kind.NOTE, note=source, scope=source.scope)
    held = (source.valid_from_utc, source.valid_until_utc) if isinstance(source, Fact) else (source.at_utc,) * 2
    passage.at_utc, passage.until_utc = held
    passage.terms = " ".join(index_terms(text))
    return passage
