"""The shared queries over what Amaya did and thought, so that such questions are answered from records."""

from django.db.models import Q, QuerySet

from agent_app.memory.search.periods import Period
from agent_app.models import ConversationMessage, Receipt
from amaya_site.events.models import Event

MOST_WORDS = 10


def events_find(*, action: str = "", node: str = "", about: str = "", within: Period | None = None) -> QuerySet[Event]:
    """The newest first. `action` and `node` match by their beginning, and `about` is an id or words of a title."""
    events = Event.objects.filter(event_type__istartswith=action.strip(), node__istartswith=node.strip())
    if within:
        events = events.filter(at_utc__gte=within.start, at_utc__lt=within.end)
    for word in about.split()[:MOST_WORDS]:
        singular = word.removesuffix("s") or word
        events = events.filter(Q(subject_id=word) | Q(payload__title__icontains=singular))
    return events.order_by("-at_utc", "-pk")


def event_actions() -> list[str]:
    return [*Event.objects.order_by("event_type").values_list("event_type", flat=True).distinct()]


def thinking_steps(*, subject_id: str = "") -> QuerySet[ConversationMessage]:
    """The model's reasoning and tool calls, the newest first. `subject_id` is a turn, or something a turn changed."""
    steps = ConversationMessage.objects.filter(role=ConversationMessage.Role.ASSISTANT, turn__withheld=None)
    if subject_id:
        changed_it = Receipt.objects.filter(subject_id=subject_id).values("sheet")
        steps = steps.filter(Q(turn_id=subject_id) | Q(turn_id__in=changed_it))
    return steps.exclude(reasoning="", calls=[]).order_by("-pk")
