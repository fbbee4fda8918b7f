"""L2 and L3: what the model has marked as important, and its dated summaries."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.memory.journal import row_delete, row_save
from agent_app.memory.models import PERSONAL, Fact, Highlight, Summary
from agent_app.memory.search.index import spoken_messages
from agent_app.memory.search.periods import Period
from agent_app.memory.text import checked_line
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.text import one_line, shorten
from tasks_app.models import Task

MOST_HIGHLIGHTS = 20
HIGHLIGHT_CHARS = 200
SUMMARY_CHARS = 2000
MOST_TAGS = 10
TAG_CHARS = 40


def highlights() -> QuerySet[Highlight]:
    return Highlight.objects.order_by("-at_utc", "-pk")


def summaries(*, within: Period | None = None, tag: str = "", least_importance: float = 0) -> list[Summary]:
    """The newest first."""
    found = Summary.objects.filter(importance__gte=least_importance).order_by("-at_utc", "-pk")
    if within:
        found = found.filter(at_utc__gte=within.start, at_utc__lt=within.end)
    return [summary for summary in found if not tag or one_line(tag).casefold() in summary.tags]


def subject_text(subject_id: str) -> str:
    """What the task, turn, fact or summary with this id says."""
    for texts in (
        Task.objects.filter(pk=subject_id).values_list("title", flat=True),
        spoken_messages().filter(turn_id=subject_id).values_list("content", flat=True),
        Fact.objects.filter(pk=subject_id, scope=PERSONAL).values_list("text", flat=True),
        Summary.objects.filter(pk=subject_id).values_list("text", flat=True),
    ):
        if text := texts.first():
            return text
    raise NotFound(_("No task, turn, fact or summary has that id."))


@user_transaction
def highlight_add(*, subject_id: str, reason: str, now: datetime) -> Highlight:
    """A full L2 refuses, rather than have code choose what matters least."""
    text = shorten(one_line(subject_text(subject_id)), HIGHLIGHT_CHARS)
    if Highlight.objects.exclude(subject_id=subject_id).count() >= MOST_HIGHLIGHTS:
        raise Conflict(
            _("%(most)s things are marked as important already. Release one first.") % {"most": MOST_HIGHLIGHTS}
        )
    highlight = Highlight.objects.filter(subject_id=subject_id).first() or Highlight(subject_id=subject_id)
    highlight.text, highlight.at_utc = text, now
    highlight.reason = checked_line(reason, most_chars=HIGHLIGHT_CHARS, required=False)
    row_save(highlight)
    event_record("memory_promoted", at=now, subject_id=subject_id)
    return highlight


@user_transaction
def highlight_release(*, subject_id: str, now: datetime) -> Highlight:
    if (highlight := Highlight.objects.filter(subject_id=subject_id).first()) is None:
        raise NotFound(_("That is not marked as important."))
    row_delete(highlight)
    event_record("memory_released", at=now, subject_id=subject_id)
    return highlight


def highlight_drop(subject_id: str) -> None:
    """For a subject that is over, whether or not it was in L2."""
    for highlight in Highlight.objects.filter(subject_id=subject_id):
        row_delete(highlight)


@user_transaction
def text_correct(*, row: Summary | Highlight, text: str, now: datetime) -> None:
    """Holds the new text to the limits that the model's own had."""
    row.text = checked_line(text, most_chars=SUMMARY_CHARS if isinstance(row, Summary) else HIGHLIGHT_CHARS)
    row_save(row)
    event_record("memory_corrected", at=now, subject_id=row.pk)


@user_transaction
def summary_delete(*, summary: Summary, now: datetime) -> None:
    event_record("memory_deleted", at=now, subject_id=summary.pk)
    row_delete(summary)


@user_transaction
def summary_create(*, text: str, at: datetime, importance: float, tags: Sequence[str], subject_id: str = "") -> Summary:
    """A subject that was in L2 leaves it, since the summary takes its place."""
    if subject_id:
        subject_text(subject_id)
    names = {checked_line(tag, most_chars=TAG_CHARS, required=False).casefold() for tag in tags} - {""}
    if len(names) > MOST_TAGS:
        raise InvalidInput(_("Use at most %(most)s tags.") % {"most": MOST_TAGS})
    text = checked_line(text, most_chars=SUMMARY_CHARS)
    summary = Summary(text=text, at_utc=at, importance=importance, tags=sorted(names), subject_id=subject_id)
    row_save(summary)
    highlight_drop(subject_id)
    return summary
