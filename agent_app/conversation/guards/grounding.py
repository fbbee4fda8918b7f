"""Whether the conversation gives grounds for a write: a time that somebody named, a thing that somebody mentioned."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from agent_app.conversation.guards.key_words import key_words
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline import change_phrases, subjects
from agent_app.conversation.offline.adding import chore_in, has_marks, items_for_list, task_asked_for, to_dos_listed
from agent_app.conversation.offline.change_matching import wish_understood
from agent_app.conversation.offline.change_phrases import Verb
from agent_app.conversation.offline.creating import SECOND_THOUGHT, read_request
from agent_app.conversation.offline.earlier_messages import earlier_entries, receipts_before_edit, reply_given_to
from agent_app.conversation.offline.plain_requests import may_put_off_a_ring
from agent_app.conversation.quick_replies import is_question
from agent_app.models import ConversationMessage, Receipt, Turn
from amaya_site.text import has_chinese
from schedule_app.models import ScheduleItem
from tasks_app.models import Task, TaskKind
from tasks_app.phrases import read_time
from tasks_app.selectors import open_tasks

_RECENT = timedelta(minutes=30)
_MOST_EARLIER = 4
_TIMED = ("add_schedule_item", "create_task", "create_tasks", "update_schedule_item", "update_task")
_TIMES = ("when", "at", "in_minutes", "due_at", "start_at", "remind_at", "recurrence_rule")
# A time that only a model can read, one borrowed from something else, or a choice that is left to Amaya.
_LOOSE_TIME = re.compile(
    r"\d ?(?:[ap]m|h\b|:\d)|\b(?:at|by|in|around|on the) \d|\b(?:before|after\w*|when\w*|while|once|during|until|soon|"
    r"later?|earl\w+|ahead|asap|now|next|every|\w*times?|\w*days?|\w*nights?|morning|evening|week\w*|month\w*|hours?|"
    r"minutes?|breakfast|lunch|dinner|way|bit|usual\w*|often|regularly|same|too|also|again|as well|"
    r"you (?:pick|choose|decide|think|like)|up to you|your call|schedule|plan)\b|"
    r"[前后时点早晚午天周每也再]|[上下][班课]|放学|起床|[到回]家|出门|路上|[一等待过]会|回头|有空|改日|尽快|马上|月[初底]|"
    r"一样|照旧|你[来看定决]|看着办|随便|安排|定期",
    re.IGNORECASE | re.ASCII,
)
# Words stand where a request keeps its time ("remind me at sunset to", 睡醒提醒我), or it continues the one before.
_IMPLIED_TIME = re.compile(
    r"\bremind me (?:at|on|by|in|around|as)\b|^\W*(?:and\b|plus\b|还有|顺便|另外)|"
    r"^(?!(?:请|麻烦|记得|别忘了|帮忙?我?|能不?能?|可以|[你您]|\W)*提醒我).+提醒我",
    re.IGNORECASE,
)
_REGRET = re.compile(
    r"\b(?:undo\w*|revert|reverse|restore|back|wrong|mistake\w*|accident\w*|not|never\w*|\w*oops)\b|n['’]t\b|"
    r"[撤错误不别没]|恢复|还原|改回|手滑|原来",
    re.IGNORECASE | re.ASCII,
)
_FILTERS = ("in_list", "list", "query")
_POINTS = re.compile(
    r"\b(?:it|that|this|them|these|those|ones?|all|every\w*|both|each|rest|others?|first|second|third|last|"
    r"tasks|reminders|overdue|done|skip|snooze|yes|go on)\b|^\W*\d+\W*$|"
    r"[这那它都全第]|所有|其[他余]|剩下|刚才|[过逾]期|清空|跳过|继续",
    re.IGNORECASE | re.ASCII,
)


def holds_a_time(text: str, now: datetime) -> bool:
    readings = (read_time(line, now=timezone.localtime(now)) for line in text.splitlines())
    return bool(_LOOSE_TIME.search(text)) or any(one.at or one.declined for one in readings)


class Grounds:
    """What has been said in this turn, and in the talk that led up to it."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.messages = [Incoming.from_json(entry.content) for entry in turn.inbox_entries.order_by("pk")]
        self.said = "\n".join(one.text for one in self.messages)

    def is_words_alone(self) -> bool:
        """A file or a forwarded message may hold anything."""
        return bool(self.said.strip()) and not any(one.shows_something for one in self.messages)

    def question_answered(self) -> str:
        """What Amaya asked just before, if it did."""
        earlier = ConversationMessage.objects.exclude(turn=self.turn).filter(turn__in_prompt=True)
        last = earlier.filter(role=ConversationMessage.Role.ASSISTANT).last()
        return last.content if last and is_question(last.content) else ""

    def invents_a_time(self, name: str, given: Mapping[str, Any]) -> bool:
        if name not in _TIMED or not any(map(given.get, _TIMES)) or not self.is_words_alone():
            return False
        now, words = self.messages[0].sent_at, key_words(self.said)
        on_topic = [reply for entry, reply in self._exchanges() if words & key_words(f"{entry.text} {reply}")]
        if _IMPLIED_TIME.search(self.said) or holds_a_time("\n".join([*self._talk(), *on_topic]), now):
            return False
        return name.startswith("update_") or not self._names_an_event()

    def undoes_unasked(self, name: str) -> bool:
        """A model may always take back its own write of this turn."""
        if name != "undo" or not self.is_words_alone() or Receipt.objects.filter(sheet=self.turn.pk).exists():
            return False
        if self.question_answered() or any(one.is_edit or one.reply_to_id for one in self.messages):
            return False
        verbs = {wish.verb for wish in change_phrases.wishes(self.said)}
        if verbs & {Verb.UNDO, Verb.RETRACT, Verb.DELETE} or SECOND_THOUGHT.match(self.said):
            return False
        return not (_REGRET.search(self.said) or (_POINTS.search(self.said) and not self._asks_for_something_new()))

    def is_untimed_request(self) -> bool:
        """Whether Amaya itself reads the words as a request, and so can tell that they lack a time."""
        text, last = self.said, self.messages[-1]
        if found := wish_understood(last):
            return found[0].verb == Verb.MOVE and bool(found[1].subjects)
        is_addition = has_marks(text) or items_for_list(text) or task_asked_for(text) or to_dos_listed(text)
        has_chores = any(map(chore_in, text.splitlines()))
        return bool(is_addition) or has_chores or read_request(text, last.sent_at).intent == "reminder"

    def is_titled_from_the_message(self, given: Mapping[str, Any]) -> bool:
        return bool(key_words(str(given.get("title", ""))) & key_words(self.said))

    def changes_something_unmentioned(self, name: str, given: Mapping[str, Any]) -> bool:
        named = [given.get("task_id"), given.get("schedule_item_id"), given.get("task_ids")]
        ids = [
            str(one).strip().upper() for some in named for one in (some if isinstance(some, list) else [some]) if one
        ]
        if not self.is_words_alone():
            return False
        if not ids:
            return name == "update_tasks" and not self._points_to_filter(given)
        items = [item.task or item for item in ScheduleItem.objects.filter(pk__in=ids)]
        removes = name in ("cancel_task", "delete_task") or given.get("status") == "cancelled"
        return not all(self._points_to(one, removes) for one in [*items, *Task.objects.filter(pk__in=ids)])

    def _points_to(self, subject: subjects.Subject, removes: bool) -> bool:
        last, talk = self.messages[-1], "\n".join(self._talk())
        if self._is_named(subject, talk) or any(one.subject_id == subject.pk for one in receipts_before_edit(last)):
            return True
        if (found := wish_understood(last)) and subject in found[1].subjects:
            return True
        if self._asks_for_something_new():
            return False
        if self._is_pointing() or subject in subjects.in_view(last):
            return True
        if any(subject.title.casefold() in reply.casefold() for _earlier, reply in self._exchanges()):
            return True
        if removes and not wish_understood(last):  # A report of something done is no reason to drop a task.
            return False
        is_translated = has_chinese(subject.title) != has_chinese(self.said)
        is_reworded = bool(subjects.deed_of(subject.title) & subjects.deed_of(self.said))
        return (is_translated or is_reworded) and self._tells_of_something_unnamed()

    def _points_to_filter(self, given: Mapping[str, Any]) -> bool:
        names = " ".join(str(given.get(name, "")) for name in _FILTERS)
        if key_words(names) & key_words("\n".join([*self._talk(), *(reply for _entry, reply in self._exchanges())])):
            return True
        return not self._asks_for_something_new() and (self._is_pointing() or self._tells_of_something_unnamed())

    def _is_named(self, subject: subjects.Subject, talk: str) -> bool:
        names = [subject.title]
        if isinstance(subject, Task):
            names += [subject.task_list.label, subject.parent_task.title if subject.parent_task else ""]
        if subject.title.casefold() in talk.casefold() or key_words(" ".join(names)) & key_words(talk):
            return True
        return subject.pk in talk or Receipt.objects.filter(sheet=self.turn.pk, subject_id=subject.pk).exists()

    def _is_pointing(self) -> bool:
        words = f"{self.said}\n{self.question_answered()}".strip()
        return bool(_POINTS.search(words)) or holds_a_time(words, self.messages[-1].sent_at)  # "Clear Friday".

    def _tells_of_something_unnamed(self) -> bool:
        """An order or a report that fits no title, so that only a model can tell what it is about."""
        last = self.messages[-1]
        if found := wish_understood(last):
            return not found[1].subjects
        return bool(subjects.PAST_TENSE.search(self.said)) and not change_phrases.is_question(self.said)

    def _names_an_event(self) -> bool:
        """Something new may take its time from it: "remind me to bring my card to the dentist"."""
        words, events = key_words(self.said), open_tasks(now=self.messages[0].sent_at)
        return any(set() < key_words(one.title) <= words for one in events if one.kind == TaskKind.EVENT)

    def _asks_for_something_new(self) -> bool:
        """Its times and its pronouns are then its own, and point to nothing that is stored."""
        text, last = self.said, self.messages[-1]
        if wish_understood(last) or may_put_off_a_ring(last):
            return False
        asked = read_request(text, last.sent_at)
        is_reminder = asked.intent == "reminder" and not (
            asked.puts_off or _POINTS.search(asked.rest) or not asked.rest
        )
        return bool(
            is_reminder or to_dos_listed(text) or has_marks(text) or items_for_list(text) or task_asked_for(text)
        )

    def _talk(self) -> list[str]:
        talk = [self.said, *(one.quoted for one in self.messages), self.question_answered()]
        return talk + [text for earlier, _reply in self._exchanges() for text in (earlier.text, earlier.passed_on)]

    def _exchanges(self) -> Iterator[tuple[Incoming, str]]:
        """Earlier messages with their replies, back to the last that was acted on, whose time and subject are spent."""
        first = self.messages[0]
        for entry in earlier_entries(first).filter(sent_at_utc__gte=first.sent_at - _RECENT)[:_MOST_EARLIER]:
            if Receipt.objects.filter(created_at_utc__gte=entry.received_at_utc).exclude(sheet=self.turn.pk).exists():
                break
            yield Incoming.from_json(entry.content), reply_given_to(entry)
