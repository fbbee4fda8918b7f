"""Finds what else may hold a forgotten fact. Shared words prove nothing, so only the user's choice removes any."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agent_app.memory.fact_matching import Trace
from agent_app.memory.journal import row_delete, row_save
from agent_app.memory.models import FileVersion, Highlight, Summary, WithheldTurn
from agent_app.memory.recent_turns import turns_in_prompt
from agent_app.memory.search import lexical
from agent_app.memory.search.terms import content_terms, holds_phrase
from agent_app.memory.skills import Skill, all_skills
from agent_app.memory.tidying import LOOKS_BACK
from agent_app.memory.working import MAX_BYTES, WorkingMemory
from agent_app.models import ConversationMessage, Turn
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line, shorten

_SHOWN_CHARS = 200


@dataclass
class Mention:
    """One sentence, and every place that holds it."""

    text: str
    places: list[str] = field(default_factory=list)
    turn_ids: set[str] = field(default_factory=set)

    @property
    def key(self) -> str:
        return mentions_key([self])

    @property
    def line(self) -> str:
        return f"{shorten(one_line(self.text), _SHOWN_CHARS)} ({', '.join(self.places)})"


def mentions_key(mentions: Collection[Mention]) -> str:
    """Stands for these very words, so that a button pressed later never removes any others."""
    return hashlib.sha256("\n".join(mention.text for mention in mentions).encode()).hexdigest()[:12]


def mentions_find(trace: Trace, now: datetime) -> list[Mention]:
    found: dict[str, Mention] = {}

    def add(text: str, place: str) -> Mention:
        mention = found.setdefault(text, Mention(text))
        mention.places += [place] if place not in mention.places else []
        return mention

    for place, text in _notes():
        for sentence in trace.found_in(text):
            add(sentence, place)
    for turn_id, text in _turns(trace, now).items():
        add(text, _("conversation")).turn_ids.add(turn_id)
    return [*found.values()]


def mentions_remove(trace: Trace, mentions: Collection[Mention]) -> None:
    chosen = {mention.text for mention in mentions}
    turns_withhold({turn_id for mention in mentions for turn_id in mention.turn_ids})
    for model in (Summary, FileVersion, Highlight):
        for row in model.objects.all():
            _remove_from_row(row, trace, chosen)
    for name in MAX_BYTES:  # Last, because a rollback does not reach a file.
        if chosen.intersection(trace.found_in(text := WorkingMemory().load(name))):
            WorkingMemory().overwrite(name, trace.removed_from(text, only=chosen), keep_version=False)


def skills_mentioning(trace: Trace) -> list[str]:
    """The user's own. Amaya never writes to a skill, so these can only be named."""
    own = (skill for skill in all_skills().values() if skill.folder.is_relative_to(current_user().folder))
    return [skill.name for skill in own if any(map(trace.found_in, _skill_texts(skill)))]


def turns_withhold(turn_ids: Collection[str | None]) -> None:
    for turn in Turn.objects.filter(pk__in=turn_ids, withheld=None):
        row_save(WithheldTurn(turn=turn))


def messages_to_check(trace: Trace, now: datetime) -> QuerySet[ConversationMessage]:
    """All that the prompt or tidying may show, tool calls included, and the older ones that the index finds."""
    ids = [pk for pk, terms in lexical.holding_any(trace.value | trace.terms) if trace.is_among({*terms.split()})]
    wanted = Q(turn__in=turns_in_prompt()) | Q(at_utc__gt=now - LOOKS_BACK, speaker="") | Q(passage__in=ids)
    return ConversationMessage.objects.filter(wanted, turn__withheld=None).order_by("-pk")


def _notes() -> Iterator[tuple[str, str]]:
    """Each place, and its text."""
    for name in MAX_BYTES:
        yield name, WorkingMemory().load(name)
    for highlight in Highlight.objects.order_by("-pk"):
        yield _("Marked as important"), f"{highlight.text}\n{highlight.reason}"
    for summary in Summary.objects.order_by("-pk"):
        yield _("summary"), summary.text
    for version in FileVersion.objects.order_by("-pk"):
        yield _("earlier version"), version.text


def _skill_texts(skill: Skill) -> Iterator[str]:
    yield from (skill.description, skill.instructions)
    for name in skill.pages():
        with suppress(InvalidInput, OSError):  # The model cannot read such a page either.
            yield skill.page(name)


def _turns(trace: Trace, now: datetime) -> dict[str, str]:
    """Each turn is shown by its first sentence that matches or, if only its tool calls do, by how it began."""
    said, worked = {}, []
    for message in messages_to_check(trace, now):
        is_spoken = message.role != ConversationMessage.Role.TOOL
        if is_spoken and (sentences := trace.found_in(message.content)):
            said[message.turn_id] = sentences[0]
        elif trace.is_in(f"{message.content} {message.reasoning} {_strings(message.calls)}"):
            worked.append(message.turn_id)
    openings = ConversationMessage.objects.filter(turn_id__in=worked).order_by("-pk").values_list("turn_id", "content")
    return said | {turn_id: content for turn_id, content in openings if turn_id not in said}


def _remove_from_row(row: Summary | FileVersion | Highlight, trace: Trace, chosen: set[str]) -> None:
    if isinstance(row, Highlight) and chosen.intersection(trace.found_in(row.reason)):
        row.reason = trace.removed_from(row.reason, only=chosen)
        row_save(row)
    if not chosen.intersection(trace.found_in(row.text)):
        return
    row.text = trace.removed_from(row.text, only=chosen)
    if isinstance(row, Summary):
        row.tags = [t for t in row.tags if holds_phrase(row.text, t) or trace.terms.isdisjoint(content_terms(t))]
    if row.text:
        row_save(row)
    else:
        row_delete(row)


def _strings(calls: object) -> str:
    return json.dumps(calls, ensure_ascii=False).replace("\\n", " ")
