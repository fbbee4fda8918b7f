"""Finds what the index has no term for: a name that is also a stop word, or a piece of a number."""

from agent_app.memory.models import Fact, Summary
from agent_app.memory.search import lexical
from agent_app.memory.search.question import Question
from agent_app.memory.search.terms import holds_phrase
from agent_app.models import ConversationMessage

LATEST_MESSAGES = 20_000  # This reads the texts themselves, so it goes no further back.
MOST_MATCHES = 500


def matches(question: Question) -> list[int]:
    """The ids of passages that hold the whole question as written: facts, summaries, then messages, newest first."""
    if not (phrase := question.text.strip().strip('"“”')):
        return []
    newest = ConversationMessage.objects.values_list("pk", flat=True).last() or 0
    ids: list[int] = []
    for rows, field in (
        (Fact.objects.all(), "text"),
        (Summary.objects.all(), "text"),
        (ConversationMessage.objects.filter(pk__gt=newest - LATEST_MESSAGES), "content"),
    ):
        likely = rows.filter(**{f"{field}__icontains": phrase}).order_by("-pk").values_list("passage", field)
        ids += [pk for pk, text in likely[:MOST_MATCHES] if pk and holds_phrase(text, phrase)]
    allowed = lexical.candidates(question, ids)
    return [pk for pk in ids if pk in allowed]
