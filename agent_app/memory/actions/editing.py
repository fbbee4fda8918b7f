"""Changing facts, highlights, summaries and the files of working memory, each with its receipt and Undo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.memory import facts, layers
from agent_app.memory.actions.changes import change_receipt
from agent_app.memory.graph import entity_key
from agent_app.memory.journal import recording
from agent_app.memory.models import Fact, Highlight, Summary
from agent_app.memory.working import WorkingMemory
from agent_app.toolkit.action import Action
from amaya_site.events.services import event_record
from amaya_site.text import one_line, shorten
from schedule_app.channels.markup import escape

RECEIPT_CHARS = 300
PREVIEW_CHARS = 120
_OTHER_CHARS = 200


def remember(action: Action, *, replaces: Fact | None = None, **fields: Any) -> Fact:
    """Takes the arguments of `fact_remember`."""
    with recording() as change:
        fact = facts.fact_remember(replaces=replaces, turn=action.turn, now=action.now, **fields)
    lines = [_("🧠 Remembered: %(text)s") % {"text": fact.text}]
    lines += [_ended_line(replaces)] if replaces and replaces != fact else []
    change_receipt(action, escape("\n".join(lines)), change, subject_id=fact.pk)
    return fact


def correct(action: Action, fact: Fact, changes: dict[str, Any]) -> list[Fact]:
    """Returns the facts that still hold a name which this one has lost."""
    old_names = _names(fact)
    with recording() as change:
        facts.fact_correct(fact=fact, changes=changes, now=action.now)
    # They may be about someone else of that name, so they are shown rather than changed.
    others = facts.facts_naming(old_names - _names(fact), now=action.now)[: facts.MOST_CONFLICTS]
    lines = [_("🧠 Corrected: %(text)s") % {"text": fact.text}]
    lines += [_("Still under the old name: %(text)s") % {"text": shorten(other.text, _OTHER_CHARS)} for other in others]
    change_receipt(action, escape("\n".join(lines)), change, subject_id=fact.pk)
    return others


def retire(action: Action, fact: Fact, *, at: datetime) -> None:
    with recording() as change:
        facts.fact_retire(fact=fact, at=at, now=action.now)
    change_receipt(action, escape(_ended_line(fact)), change, subject_id=fact.pk)


def merge(action: Action, named: Sequence[Fact], *, text: str) -> Fact:
    with recording() as change:
        fact = facts.facts_merge(facts=named, text=text, now=action.now)
    line = _("🧠 Merged %(count)s facts: %(text)s") % {"count": len(named), "text": fact.text}
    change_receipt(action, escape(line), change, subject_id=fact.pk)
    return fact


def mark_important(action: Action, subject_id: str, *, reason: str) -> Highlight:
    with recording() as change:
        highlight = layers.highlight_add(subject_id=subject_id, reason=reason, now=action.now)
    change_receipt(action, escape(_("📌 Marked as important: %(text)s") % {"text": highlight.text}), change)
    return highlight


def unmark_important(action: Action, subject_id: str) -> Highlight:
    with recording() as change:
        highlight = layers.highlight_release(subject_id=subject_id, now=action.now)
    change_receipt(action, escape(_("📌 No longer marked as important: %(text)s") % {"text": highlight.text}), change)
    return highlight


def keep_summary(action: Action, **fields: Any) -> Summary:
    """Takes the arguments of `summary_create`."""
    with recording() as change:
        summary = layers.summary_create(**fields)
    line = _("📝 Summary kept: %(text)s") % {"text": shorten(summary.text, RECEIPT_CHARS)}
    change_receipt(action, escape(line), change, subject_id=summary.pk)
    return summary


def correct_text(action: Action, row: Summary | Highlight, text: str) -> None:
    with recording() as change:
        layers.text_correct(row=row, text=text, now=action.now)
    line = _("🧠 Corrected: %(text)s") % {"text": shorten(row.text, RECEIPT_CHARS)}
    change_receipt(action, escape(line), change, subject_id=row.pk)


def delete_summary(action: Action, summary: Summary) -> None:
    summary_id = summary.pk  # Django clears it on deleting.
    with recording() as change:
        layers.summary_delete(summary=summary, now=action.now)
    line = _("🧹 Removed from my notes: %(text)s") % {"text": shorten(summary.text, RECEIPT_CHARS)}
    change_receipt(action, escape(line), change, subject_id=summary_id)


def write_file(action: Action, file_name: str, content: str, *, append: bool = False) -> None:
    write = WorkingMemory().append if append else WorkingMemory().save
    with changing_file(action, file_name, shown=content):
        write(file_name, content)


def restore_file(action: Action, file_name: str, version_id: str = "") -> None:
    with changing_file(action, file_name):
        WorkingMemory().restore(file_name, version_id)


@contextmanager
def changing_file(action: Action, file_name: str, *, shown: str = "") -> Iterator[None]:
    """Issues the receipt for what the block writes to a file of working memory."""
    with recording() as change:
        yield
    event_record("memory_file_changed", at=action.now, file=file_name)
    text = preview(shown or WorkingMemory().load(file_name)) or _("(empty)")
    change_receipt(action, escape(_("📝 Noted in %(file)s: %(text)s") % {"file": file_name, "text": text}), change)


def preview(text: str) -> str:
    return shorten(one_line(text), PREVIEW_CHARS)


def _names(fact: Fact) -> set[str]:
    return {entity_key(fact.subject), entity_key(fact.value)} - {"", "user"}


def _ended_line(fact: Fact) -> str:
    return _("🕰 No longer true: %(text)s") % {"text": fact.text}
