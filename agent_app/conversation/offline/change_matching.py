"""Picks the reading of a change that fits what is stored, and asks with buttons where several things do."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from agent_app.actions import lists
from agent_app.actions.receipts import close_button
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import change_phrases, subjects
from agent_app.conversation.offline.adding import list_called
from agent_app.conversation.offline.change_phrases import Verb, Wish
from agent_app.conversation.offline.changing import Target, carry_out
from agent_app.conversation.offline.earlier_messages import has_just_written
from agent_app.conversation.offline.new_times import time_alone
from agent_app.conversation.offline.showing import just_asked_about
from agent_app.conversation.offline.subjects import Match, Subject
from agent_app.conversation.offline.undoing import undo_latest
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.models import InboxEntry
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import shorten, when_text, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from tasks_app.models import Task, TaskList
from tasks_app.phrases import read_time

PICK_BUTTON = "pick"
MOST_CHOICES = 8
_OK = "1"  # As Chinese chat writes it, and so not one o'clock.
_A_LIST = re.compile(r"(?:\blist|清单|列表)$", re.IGNORECASE)
_WHERE_THINGS_ARE_KEPT = re.compile(
    r"\b(?:list|calendar|diary|schedule|agenda|plan|task|to-?do|reminder)s?\b|清单|列表|日[程历]|任务|待办|提醒|计划",
    re.I,
)
_TIME_LIKE = re.compile(
    r"\d|time\b|day\b|\b(?:later|earlier|soon|next|after|before|week|month|priority|done)|[天点周月早晚午前后]|时候|一会",
    re.IGNORECASE,
)


def change_as_asked(action: Action, incoming: Incoming) -> bool:
    """Whether the words asked for a change."""
    first = next(_wishes_in(incoming), None)
    if first and (first.verb == Verb.UNDO or (first.verb == Verb.RETRACT and has_just_written(incoming))):
        undo_latest(action, incoming)
    elif task_list := list_to_delete(incoming):
        lists.delete(action, task_list)
    elif found := wish_understood(incoming):
        grant(action, incoming, *found)
    else:
        return False
    return True


def list_to_delete(incoming: Incoming) -> TaskList | None:
    """It must be called a list, since "delete shopping" may mean a task."""
    for wish in _wishes_in(incoming):
        if wish.verb == Verb.DELETE and not wish.extra and _A_LIST.search(wish.name):
            return list_called(wish.name)
    return None


def wish_understood(incoming: Incoming) -> tuple[Wish, Match] | None:
    """The first reading that names something. Failing that, one that plainly asks for a change, with no match."""
    unmatched = None
    for wish in _wishes_in(incoming):
        if wish.verb in (Verb.UNDO, Verb.RETRACT) or not _has_fitting_value(wish, incoming):
            continue
        if (match := _match(wish, incoming)).subjects:
            return wish, match
        is_plain = not wish.is_loose or (wish.verb == Verb.MOVE and wish.value and _points(wish))
        unmatched = unmatched or ((wish, match) if is_plain else None)
    return unmatched


def grant(action: Action, incoming: Incoming, wish: Wish, match: Match) -> None:
    if not match.subjects:
        if subjects.is_pronoun(wish.name):
            raise NotFound(_("I changed nothing, because I cannot tell which task you mean. Give its whole title."))
        missing = _("I changed nothing: I found no open task or reminder called “%(name)s”. /tasks lists them.")
        raise NotFound(missing % {"name": shorten(wish.name, 60)})
    if match.is_each:
        for one in match.subjects:
            carry_out(action, wish, Target(one, incoming.sent_at))
        return
    if len(match.subjects) > 1:
        _ask_which(incoming, match.subjects)
        return
    [subject] = match.subjects
    rings = (sent.item for sent in reminders_replied_to(incoming) if sent.item.task_id == subject.pk)
    key = next((item.occurrence_key for item in rings), "") if subjects.is_pronoun(wish.name) else ""
    is_once = match.is_once or (bool(key) and wish.verb == Verb.MOVE)
    target = Target(subject, incoming.sent_at, match.day, is_once, key)
    if target.series and not is_once and _may_mean_once(wish, incoming):
        which = _("“%(title)s” repeats, so I changed nothing. Say “skip %(title)s” for once, or “delete %(title)s”.")
        raise InvalidInput(which % {"title": subject.title})
    carry_out(action, wish, target)


def _may_mean_once(wish: Wish, incoming: Incoming) -> bool:
    """Neither "no need to take the pills" nor "cancel that", as they ring, may end the whole course."""
    if wish.verb != Verb.DELETE:
        return False
    if not subjects.is_pronoun(wish.name):
        return wish.is_loose
    if incoming.reply_to_id:
        return bool(reminders_replied_to(incoming))
    return not has_just_written(incoming)


def grant_for(action: Action, incoming: Incoming, subject_id: str) -> None:
    """Reads the request again, now that the user has said which thing it is about."""
    found = wish_understood(incoming)
    if not (found and (chosen := [one for one in found[1].subjects if one.pk == subject_id])):
        raise NotFound(_("That button no longer works."))
    grant(action, incoming, found[0], replace(found[1], subjects=chosen))


def _wishes_in(incoming: Incoming) -> Iterator[Wish]:
    name, text = incoming.command or ("", incoming.text)
    found: Iterable[Wish] = ()
    if name in ("done", "delete"):
        found = [Wish(Verb.FINISH if name == "done" else Verb.DELETE, text)]
    elif name == "edit":
        found = [*change_phrases.edits(text), Wish(Verb.MOVE, text)]
    elif not name and "\n" not in text.strip():
        found = change_phrases.wishes(text)
        if incoming.reply_to_id and subjects.receipts_replied_to(incoming).exists() and text.strip() != _OK:
            found = [*found, Wish(Verb.MOVE, value=text, is_loose=True)]
    return iter(found)


def _has_fitting_value(wish: Wish, incoming: Incoming) -> bool:
    if wish.verb == Verb.MOVE and wish.value:
        return time_alone(wish.value, incoming.sent_at) is not None
    if wish.verb == Verb.DELETE and wish.extra:  # "Take the eggs off the stove" deletes nothing.
        return bool(_WHERE_THINGS_ARE_KEPT.search(wish.extra) or list_called(wish.extra))
    if wish.verb == Verb.RENAME and (wish.is_loose or incoming.command):  # A time that was half read is no title.
        reading = read_time(wish.value, now=incoming.sent_at)
        return not (reading.at or reading.declined or _TIME_LIKE.search(wish.value))
    return True


def _points(wish: Wish) -> bool:
    return bool(wish.name) and subjects.is_pronoun(wish.name)


def _match(wish: Wish, incoming: Incoming) -> Match:
    if wish.verb == Verb.REPORT:
        return subjects.reported_done(wish.name, incoming.sent_at)
    is_correction = wish.is_loose and not wish.name and not incoming.reply_to_id
    if is_correction and wish.verb in (Verb.MOVE, Verb.LATER, Verb.EARLIER) and not _follows_a_write(incoming):
        return Match([])
    if wish.verb == Verb.DELETE and not (wish.name or incoming.reply_to_id):  # A bare "cancel" goes stale quickly.
        is_fresh = has_just_written(incoming) or subjects.just_rung(incoming.sent_at)
        return Match(subjects.in_view(incoming) if is_fresh else [])
    if wish.verb == Verb.LAG and wish.is_loose and subjects.is_pronoun(wish.name):
        return Match([])
    match = subjects.find(wish.name.replace("完", "") if wish.verb == Verb.LAG else wish.name, incoming)
    if wish.verb in (Verb.MOVE, Verb.LATER, Verb.EARLIER) and subjects.is_pronoun(wish.name):
        match = replace(match, subjects=just_asked_about(incoming) or match.subjects)
    if match.is_each and wish.verb == Verb.RENAME:
        return Match([])
    if wish.verb in (Verb.MOVE, Verb.LATER) and subjects.is_pronoun(wish.name) and not incoming.reply_to_id:
        is_snooze = read_time(incoming.text, now=incoming.sent_at).puts_off  # It may be meant for what rang.
        rung = subjects.just_rung(incoming.sent_at) if is_snooze else []
        return replace(match, subjects=list(dict.fromkeys([*match.subjects, *rung])))
    if (
        wish.verb == Verb.DELETE
        and wish.extra.lower() not in ("", "list", "清单", "列表")
        and (task_list := list_called(wish.extra))
    ):
        on_it = [one for one in match.subjects if isinstance(one, Task) and one.task_list_id == task_list.pk]
        return replace(match, subjects=list(on_it))
    return match


def _follows_a_write(incoming: Incoming) -> bool:
    """A bare "no, tomorrow" corrects only what has just been done, whereas 改到明天 says what it wants."""
    return has_just_written(incoming) or change_phrases.names_a_move(incoming.text)


def _ask_which(incoming: Incoming, choices: list[Subject]) -> None:
    entry = InboxEntry.objects.get(external_id=incoming.external_id)
    rows = []
    for number, one in enumerate(choices[:MOST_CHOICES], 1):
        at = subjects.time_of(one, incoming.sent_at)
        detail = with_near_days(when_text(at)) if at else one.task_list.label if isinstance(one, Task) else ""
        rows.append([Button(f"{number}. {shorten(one.title, 30)} · {detail}", f"{PICK_BUTTON}:{entry.pk}:{one.pk}")])
    lines = [_("Which one do you mean?")]
    if len(choices) > MOST_CHOICES:
        lines.append(_("There are %(count)d. If yours is not here, say more of its title.") % {"count": len(choices)})
    outbox.post(Outgoing.plain("\n".join(lines), [*rows, [close_button()]]), key=question_key(entry))


def question_key(entry: InboxEntry) -> str:
    return f"question:{entry.pk}"
