"""Forgets a fact, and only that. What else may hold it is shown, and goes only if the user chooses it."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, receipts_undoable, undo_step
from agent_app.memory.actions.changes import change_revert, revert_memory
from agent_app.memory.fact_matching import Trace
from agent_app.memory.journal import recording, row_delete
from agent_app.memory.mentions import (
    Mention,
    mentions_find,
    mentions_remove,
    messages_to_check,
    skills_mentioning,
    turns_withhold,
)
from agent_app.memory.models import Fact, Highlight, Tidying
from agent_app.memory.search.index import index_catch_up, index_purge
from agent_app.models import Receipt, Turn
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, NotFound
from amaya_site.events.models import Bookmark
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.text import shorten
from schedule_app.channels.base import Button
from schedule_app.channels.markup import escape

JOB = "forgetting"
UNDO_LASTS = timedelta(days=1)
_MENTIONS_ON_RECEIPT = 3
_REMOVED_CHARS = 600


@dataclass(frozen=True)
class Traces:
    """Where a forgotten fact may still be."""

    mentions: list[Mention] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)

    @property
    def skills_line(self) -> str:
        return _("These skills may hold it, and only you can edit them: %(names)s") % {"names": ", ".join(self.skills)}


@user_transaction
def fact_forget(*, fact: Fact, now: datetime, turn: Turn | None = None) -> None:
    """`turn` is the one that asks for this, which is bound to repeat the fact."""
    index_catch_up()
    trace, fact_id = Trace.of(fact), fact.pk
    copies = [other for other in Fact.objects.filter(scope=fact.scope) if _same_words(other, fact)]
    ids = [copy.pk for copy in copies]
    # A message that holds the id is a tool's call or result about this very fact.
    repeats = (
        m for m in messages_to_check(trace, now) if trace.is_all_of(m.content) or _holds([m.content, m.calls], ids)
    )
    turns_withhold(
        {turn.pk if turn else None, *(copy.source_turn_id for copy in copies), *(m.turn_id for m in repeats)}
    )
    for row in [*Highlight.objects.filter(subject_id__in=ids), *copies]:
        row_delete(row)
    _disarm_undo(ids)
    event_record("fact_forgotten", at=now, subject_id=fact_id)
    _make_final_later(now)


@user_transaction
def forget_with_receipt(action: Action, fact: Fact) -> Traces:
    with recording() as change:
        fact_forget(fact=fact, now=action.now, turn=action.turn)
    traces = _traces(Trace.of(fact), action.now)
    lines = [_("🧹 Forgotten: %(text)s") % {"text": fact.text}, *_question(traces)]
    receipt_issue(
        action,
        escape("\n".join(lines)),
        undo=restore_forgotten,
        undo_data={"change": change, "fact": {"text": fact.text, "value": fact.value}},
        subject_id=fact.pk,
        buttons=[Button(_("Choose what to remove"), "mentions")] if traces.mentions else [],
    )
    return traces


def forgettings_undoable() -> QuerySet[Receipt]:
    return receipts_undoable().filter(undo_step=restore_forgotten.__name__)


def forgetting_get(receipt_id: str) -> Receipt:
    if receipt := forgettings_undoable().filter(pk=receipt_id).first():
        return receipt
    raise NotFound(_("That was taken back, or forgotten over a day ago."))


def traces_left(receipt: Receipt, now: datetime) -> Traces:
    """Looked for afresh, from the copy of the fact that Undo keeps."""
    trace = _trace_of(receipt)
    return _traces(trace, now) if trace else Traces()


@user_transaction
def forget_mentions(action: Action, receipt: Receipt, keys: Collection[str]) -> None:
    """Removes those that the user chose, by `Mention.key`, from every place that holds them."""
    trace = _trace_of(receipt)
    chosen = [mention for mention in mentions_find(trace, action.now) if mention.key in keys] if trace else []
    if not (trace and chosen) or len(chosen) < len({*keys}):
        raise Conflict(_("Those notes have changed since then, so I removed nothing."))
    _disarm_undo([mention.text for mention in chosen if trace.is_in(mention.text)])
    _make_final_later(action.now)
    with recording() as change:
        mentions_remove(trace, chosen)
    removed = shorten(" / ".join(mention.text for mention in chosen), _REMOVED_CHARS)
    html = escape(_("🧹 Removed from my notes: %(text)s") % {"text": removed})
    receipt_issue(action, html, undo=restore_forgotten, undo_data={"change": change}, subject_id=receipt.subject_id)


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


def _make_final_later(now: datetime) -> None:
    bookmark_set(JOB, at=bookmark_get(JOB) or now + UNDO_LASTS)
    wake(JOB)


def _trace_of(receipt: Receipt) -> Trace | None:
    fact = receipt.undo_data.get("fact")
    return Trace.of(Fact(**fact)) if fact else None


def _traces(trace: Trace, now: datetime) -> Traces:
    return Traces(mentions_find(trace, now), skills_mentioning(trace))


def _question(traces: Traces) -> list[str]:
    lines = [_("These may hold it too, and I have kept them. Remove any?")] if traces.mentions else []
    lines += [f"• {mention.line}" for mention in traces.mentions[:_MENTIONS_ON_RECEIPT]]
    if (others := len(traces.mentions) - _MENTIONS_ON_RECEIPT) > 0:
        lines.append(_("%(count)s more may hold it.") % {"count": others})
    return [*lines, traces.skills_line] if traces.skills else lines


def _disarm_undo(gone: Collection[str]) -> None:
    """Undoing an earlier change must not bring back what has gone, which is given as facts' ids or as sentences."""
    for receipt in Receipt.objects.filter(Q(undo_step=revert_memory.__name__) | Q(subject_id__in=gone)):
        if receipt.subject_id in gone or _holds(receipt.undo_data, gone):
            receipt.store(**_blank_receipt())
    for tidying in Tidying.objects.exclude(html=""):
        if _holds(tidying.change, gone):
            tidying.store(html="", change=[])


def _blank_receipt() -> dict[str, Any]:
    return {"html": escape(_("🧹 Forgotten")), "buttons": [], "reply": {}, "undo_step": "", "undo_data": {}}


def _holds(data: Any, texts: Collection[str]) -> bool:
    whole = json.dumps(data, ensure_ascii=False)
    return any(json.dumps(text, ensure_ascii=False)[1:-1] in whole for text in texts)
