"""Forgets a fact, and whatever else in memory repeats it."""

import json
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.conversation.history import turns_in_prompt
from agent_app.memory.journal import recording, row_delete, row_save
from agent_app.memory.models import Fact, FileVersion, Highlight, Passage, Summary, Tidying, WithheldTurn
from agent_app.memory.search import lexical
from agent_app.memory.search.index import index_catch_up, index_purge
from agent_app.memory.search.terms import content_terms
from agent_app.memory.tidying import LOOKS_BACK
from agent_app.memory.trace import Trace
from agent_app.memory.undo import change_revert, revert_memory
from agent_app.memory.working import MAX_BYTES, WorkingMemory
from agent_app.models import ConversationMessage, Receipt, Turn
from agent_app.receipts import receipt_issue, undo_step
from amaya_site.accounts.scope import user_transaction
from amaya_site.events.models import Bookmark
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.jobs.wakeups import wake
from schedule_app.channels.markup import escape, plain_text

JOB = "forgetting"
UNDO_LASTS = timedelta(days=1)


@user_transaction
def fact_forget(*, fact: Fact, now: datetime, turn: Turn | None = None) -> None:
    """`turn` is the one that asks for this, which is bound to repeat the fact."""
    index_catch_up()
    trace, fact_id = Trace.of(fact), fact.pk
    copies = [other for other in Fact.objects.filter(scope=fact.scope) if _same_words(other, fact)]
    turn_ids = {*(copy.source_turn_id for copy in copies), turn and turn.pk, *_turns_repeating(trace, now)}
    for unwithheld in Turn.objects.filter(pk__in=turn_ids, withheld=None):
        row_save(WithheldTurn(turn=unwithheld))
    for highlight in Highlight.objects.all():
        if highlight.subject_id == fact_id or trace.is_in(f"{highlight.text} {highlight.reason}"):
            row_delete(highlight)
    for copy in copies:
        row_delete(copy)
    _clear_summaries(trace)
    _disarm_undo(trace, fact_id)
    _clear_files(trace)
    event_record("fact_forgotten", at=now, subject_id=fact_id)
    bookmark_set(JOB, at=bookmark_get(JOB) or now + UNDO_LASTS)
    wake(JOB)


def forget_with_receipt(action: Action, fact: Fact) -> None:
    with recording() as change:
        fact_forget(fact=fact, now=action.now, turn=action.turn)
    html = escape(_("🧹 Forgotten: %(text)s") % {"text": fact.text})
    receipt_issue(action, html, undo=restore_forgotten, undo_data={"change": change}, subject_id=fact.pk)


@undo_step
def restore_forgotten(data: dict[str, Any], now: datetime) -> None:
    change_revert(data["change"])


def next_due(now: datetime) -> datetime | None:
    return bookmark_get(JOB)


def make_final(now: datetime) -> None:
    """Erases the copy that Undo kept, and the words that linger in the index's pages."""
    _expire_undo(now)
    index_purge()


@user_transaction
def _expire_undo(now: datetime) -> None:
    receipts = Receipt.objects.filter(undo_step=restore_forgotten.__name__)
    receipts.filter(created_at_utc__lte=now - UNDO_LASTS).update(**_blank_receipt())
    Bookmark.objects.filter(pk=JOB).delete()
    if oldest := receipts.order_by("created_at_utc").first():
        bookmark_set(JOB, at=oldest.created_at_utc + UNDO_LASTS)


def _same_words(one: Fact, other: Fact) -> bool:
    return one.text.casefold().rstrip(".。") == other.text.casefold().rstrip(".。")


def _turns_repeating(trace: Trace, now: datetime) -> set[str]:
    """What the prompt or tidying may show is read whole, tool calls included. The index finds the older turns."""
    in_view = Q(turn__in=turns_in_prompt()) | Q(at_utc__gt=now - LOOKS_BACK, speaker="")
    shown = ConversationMessage.objects.filter(in_view, turn__withheld=None)
    turn_ids = {m.turn_id for m in shown if trace.is_in(f"{m.content} {m.reasoning} {_as_text(m.calls)}")}
    ids = [pk for pk, terms in lexical.holding_any(trace.value | trace.terms) if trace.is_among({*terms.split()})]
    return turn_ids | {*Passage.objects.filter(pk__in=ids).values_list("message__turn_id", flat=True)}


def _clear_summaries(trace: Trace) -> None:
    rows: list[Summary | FileVersion] = [*Summary.objects.all(), *FileVersion.objects.all()]
    for row in rows:
        text = trace.removed_from(row.text)
        if not text:
            row_delete(row)
        elif text.split() != row.text.split():
            row.text = text
            if isinstance(row, Summary):
                row.tags = [tag for tag in row.tags if trace.terms.isdisjoint(content_terms(tag))]
            row_save(row)


def _clear_files(trace: Trace) -> None:
    for name in MAX_BYTES:
        before = WorkingMemory().load(name)
        if (after := trace.removed_from(before)).split() != before.split():
            WorkingMemory().overwrite(name, after, keep_version=False)


def _disarm_undo(trace: Trace, fact_id: str) -> None:
    """Undoing an earlier change must not bring the fact back."""
    for receipt in Receipt.objects.filter(Q(undo_step=revert_memory.__name__) | Q(subject_id=fact_id)):
        if receipt.subject_id == fact_id or trace.is_in(plain_text(receipt.html) + _as_text(receipt.undo_data)):
            receipt.store(**_blank_receipt())
    for tidying in Tidying.objects.exclude(html=""):
        if trace.is_in(plain_text(tidying.html) + _as_text(tidying.change)):
            tidying.store(html="", change=[])


def _blank_receipt() -> dict[str, Any]:
    return {"html": escape(_("🧹 Forgotten")), "undo_step": "", "undo_data": {}}


def _as_text(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False).replace("\\n", " ")
