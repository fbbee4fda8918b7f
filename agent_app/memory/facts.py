"""Facts, and the dates when they held. A change closes the old fact, so that the past can still be asked about."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agent_app.memory.corrections import changes_in_step
from agent_app.memory.graph import entity_key
from agent_app.memory.journal import row_delete, row_save
from agent_app.memory.layers import HIGHLIGHT_CHARS, highlight_drop
from agent_app.memory.models import PERSONAL, Fact, Highlight
from agent_app.memory.search.terms import content_terms
from agent_app.memory.text import checked_line
from agent_app.models import Turn
from amaya_site.accounts.scope import current_actor, user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.text import shorten

MOST_CHARS = 1000
MOST_NAME_CHARS = 200
MOST_CONFLICTS = 5
_ALIKE = 0.5  # The share of its terms that a fact must have in common with another to be worth a second look.


def fact_get(fact_id: str, *, scope: str = PERSONAL) -> Fact:
    if fact := Fact.objects.filter(pk=fact_id.strip().upper(), scope=scope).first():
        return fact
    raise NotFound(_("There is no such fact. It may have been forgotten already."))


def facts_current(now: datetime, *, scope: str = PERSONAL) -> QuerySet[Fact]:
    """Those that have not ended, the newest first."""
    open_ended = Q(valid_until_utc=None) | Q(valid_until_utc__gt=now)
    return Fact.objects.filter(open_ended, scope=scope).order_by("-created_at_utc", "-pk")


def facts_in_conflict(fact: Fact, *, now: datetime) -> list[Fact]:
    """Current facts that may contradict this one. The model decides: two allergies both hold, and two homes do not."""
    terms = {*content_terms(fact.text)}

    def likeness(other: Fact) -> float:
        if fact.relation and _edge(other)[:2] == _edge(fact)[:2]:
            return 1
        other_terms = {*content_terms(other.text)}
        return len(terms & other_terms) / max(min(len(terms), len(other_terms)), 1)

    scored = [(likeness(other), other) for other in facts_current(now, scope=fact.scope).exclude(pk=fact.pk)]
    return [other for score, other in sorted(scored, key=lambda pair: -pair[0])[:MOST_CONFLICTS] if score >= _ALIKE]


def facts_naming(names: Collection[str], *, now: datetime) -> list[Fact]:
    """Current facts whose subject or value is one of these, which are given as `entity_key` writes them."""
    return [fact for fact in facts_current(now) if any(name in names for name in _edge(fact)[::2])]


@user_transaction
def fact_remember(
    *,
    text: str,
    now: datetime,
    subject: str = "",
    relation: str = "",
    value: str = "",
    scope: str = PERSONAL,
    is_standing: bool = False,
    valid_from: datetime | None = None,
    replaces: Fact | None = None,
    turn: Turn | None = None,
) -> Fact:
    """Saying a current fact again returns it rather than a copy. `replaces` ends when the new fact begins."""
    fact = Fact(scope=scope, source=current_actor(), source_turn=turn, created_at_utc=now)
    _fill(fact, text=text, subject=subject, relation=relation, value=value, valid_from_utc=valid_from or now)
    if known := facts_current(now, scope=scope).filter(text__iexact=fact.text).first():
        given = {name: getattr(fact, name) for name in ("subject", "relation", "value") if getattr(fact, name)}
        fact = _fill(known, **given, valid_from_utc=valid_from or known.valid_from_utc)
    if replaces and replaces.pk != fact.pk:
        fact_retire(fact=replaces, at=valid_from or max(fact.valid_from_utc, replaces.valid_from_utc), now=now)
    fact.is_standing |= is_standing or bool(replaces and replaces.is_standing)
    row_save(fact)
    _record("fact_remembered", fact, now)
    return fact


@user_transaction
def fact_correct(*, fact: Fact, changes: dict[str, Any], now: datetime) -> None:
    """For a fact that was never right as stored. `changes` are by field name."""
    row_save(_fill(fact, **changes_in_step(fact, changes)))
    for highlight in Highlight.objects.filter(subject_id=fact.pk):
        highlight.text = shorten(fact.text, HIGHLIGHT_CHARS)
        row_save(highlight)
    _record("fact_corrected", fact, now)


@user_transaction
def fact_retire(*, fact: Fact, at: datetime, now: datetime) -> None:
    if fact.valid_until_utc and fact.valid_until_utc <= now:
        raise Conflict(_("That fact has already ended."))
    # One learnt only after it had ended has no known beginning.
    row_save(_fill(fact, valid_from_utc=min(fact.valid_from_utc, at), valid_until_utc=at))
    if at <= now:
        highlight_drop(fact.pk)
    _record("fact_retired", fact, now)


@user_transaction
def facts_merge(*, facts: Sequence[Fact], text: str, now: datetime) -> Fact:
    """The first is kept, and takes over the whole time that any of them held."""
    if len({*facts}) < max(len(facts), 2):
        raise InvalidInput(_("Name at least two different facts to merge."))
    kept, *duplicates = facts
    ends = [fact.valid_until_utc for fact in facts if fact.valid_until_utc]
    _fill(
        kept,
        text=text or kept.text,
        is_standing=any(fact.is_standing for fact in facts),
        valid_from_utc=min(fact.valid_from_utc for fact in facts),
        valid_until_utc=max(ends) if len(ends) == len(facts) else None,
    )
    row_save(kept)
    for duplicate in duplicates:
        row_delete(duplicate)
    _record("facts_merged", kept, now)
    return kept


def _fill(fact: Fact, **fields: Any) -> Fact:
    for name, value in fields.items():
        if name == "text":
            value = checked_line(value, most_chars=MOST_CHARS)
        elif isinstance(value, str):
            value = checked_line(value, most_chars=MOST_NAME_CHARS, required=False)
        setattr(fact, name, value)
    if fact.valid_until_utc and fact.valid_until_utc < fact.valid_from_utc:
        raise InvalidInput(_("A fact cannot end before it begins."))
    return fact


def _edge(fact: Fact) -> list[str]:
    return [entity_key(part) for part in (fact.subject, fact.relation, fact.value)]


def _record(event_type: str, fact: Fact, now: datetime) -> None:
    """By id alone, so that forgetting a fact leaves no trace of it in the event log."""
    if fact.scope == PERSONAL:
        event_record(event_type, at=now, subject_id=fact.pk)
