"""The tool loop: ask the model, run what it calls, and stop at an answer or at the budget."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.conversation.cancellation import stoppably
from agent_app.conversation.guards.claim_check import is_unmet_request, makes_false_claim, promises_missing_reminder
from agent_app.conversation.guards.claims import goes_along, reports_success
from agent_app.conversation.guards.confirm_claims import beside_a_card, without_a_card
from agent_app.conversation.guards.duplicate_writes import ends_in_failed_write, latest_calls, writes_made
from agent_app.conversation.guards.grounding import Grounds
from agent_app.conversation.guards.leaks import presentable, with_written_calls
from agent_app.conversation.guards.outside_text import is_in_view, without_outside_text
from agent_app.conversation.guards.trial_writes import Overruled, prefers_own_reading
from agent_app.conversation.offline.beside_model import StandIn
from agent_app.conversation.prompt import alternating, system_prompt, with_world
from agent_app.conversation.quick_replies import is_question
from agent_app.conversation.tool_calls import (
    NOTES_TO_MODEL,
    bounded,
    call_answer,
    calls_made,
    given_arguments,
    is_held,
    is_stuck,
    writes_left,
)
from agent_app.conversation.turn_store import has_receipts, message_store, turn_messages, unanswered, unstopped
from agent_app.conversation.user_input import media_for_model
from agent_app.llm import gateway
from agent_app.llm.base import ContextOverflowError, LLMRequest, Message
from agent_app.llm.untrusted import system_note
from agent_app.memory.recent_turns import as_message, recent_history, size_in_bytes
from agent_app.models import Turn
from agent_app.toolkit.groups import loaded_groups
from agent_app.toolkit.registry import offered_tools
from amaya_site.events.services import event_record
from amaya_site.text import render_text, with_near_days
from schedule_app import outbox

logger = logging.getLogger(__name__)

_SHORT_CONTEXT_CHARS, _SHORT_RESULT_BYTES = 600, 1500
_PROMISE_CHARS = 120  # A longer reply to a request answers something else as well.
_NO_WORDS = Message("assistant")
_NOTHING_WRITTEN = gettext_lazy("⚠️ Nothing has been set or changed just now.")
_SETS_NO_REMINDER = ("remember_", "update_memory_", "update_settings", "plan_")  # How the tools' names begin.


def converse(turn: Turn, *, own_words: str, stand_in: StandIn | None = None) -> Message:
    """Returns the answer, not yet stored. Raises `LLMError` and `Stopped`.

    Every step is stored as it happens, so after a crash the turn goes on from where it was.
    """
    exchange = _Exchange.resume(turn, timezone.now())
    exchange.may_be_overruled = stand_in is not None
    answer = exchange.run()
    is_false = bool(answer and exchange.is_false(answer, own_words))
    if answer and is_false:
        event_record("false_claim", at=timezone.now(), subject_id=turn.pk)
    is_mute = not (answer and answer.content.strip())  # Then a list or a question is better than an apology.
    is_undone = stand_in and exchange.has_left_undone(answer, own_words, stand_in, is_false=is_false)
    if stand_in and is_undone and stand_in.serve(must_write=not is_mute):
        is_about_something_else = answer and goes_along(answer.content) and len(answer.content) > _PROMISE_CHARS
        return answer if answer and is_about_something_else and not reports_success(answer.content) else _NO_WORDS
    if answer and is_false:
        # Neither is stored: in the history, an empty promise would be an example to follow.
        exchange.steps += [answer, Message("user", system_note(render_text("prompts/false_claim.txt")))]
        first, answer = answer, exchange.run()
        if answer and not exchange.awaits_tap() and (exchange.is_false(answer, own_words) or not exchange.has_acted()):
            notice = _("⚠️ No reminder has been set.") if has_receipts(turn) else _NOTHING_WRITTEN
            words = exchange.fitted_to_buttons(answer if answer.content else first, own_words).content
            return Message("assistant", f"{notice}\n\n{words}")
    return exchange.qualified(exchange.fitted_to_buttons(answer, own_words)) if answer else exchange.cut_short()


@dataclass
class _Exchange:
    turn: Turn
    now: datetime
    system: str
    history: list[Message]
    user_text: str
    prompt: Message  # The user's text and media, after the task and schedule context.
    steps: list[Message]
    is_shortened: bool = False
    may_be_overruled: bool = False

    @classmethod
    def resume(cls, turn: Turn, now: datetime) -> "_Exchange":
        first, *steps = map(as_message, turn_messages(turn.pk))
        prompt = Message("user", with_world(first.content, now), media=media_for_model(turn.media))
        return cls(turn, now, system_prompt(now), recent_history(now), first.content, prompt, steps)

    def run(self) -> Message | None:
        """None if the model had to be stopped."""
        while True:
            if calls := unanswered(self.steps):
                for call in calls:
                    self.steps.append(call_answer(self.turn, call, self.steps))
                outbox.send_posted()  # The receipts need not wait for the model's next words.
            if calls_made(self.steps) > settings.MAX_TOOL_CALLS or (calls and is_stuck(self.steps)):
                return None
            if not (answer := with_written_calls(self._ask(), said=self.user_text)).calls:
                return presentable(answer, said=self.user_text, notes=NOTES_TO_MODEL)
            is_untouched = not (self.has_acted() or self.awaits_tap() or has_receipts(self.turn))
            if self.may_be_overruled and is_untouched and prefers_own_reading(self.turn, answer):
                raise Overruled("it misread the request")
            self.steps.append(message_store(self.turn, answer))

    def cut_short(self) -> Message:
        if self.awaits_tap() and not writes_left(self.steps):
            return _NO_WORDS
        is_capped = calls_made(self.steps) > settings.MAX_TOOL_CALLS
        if not (is_capped or has_receipts(self.turn) or self.awaits_tap()):
            failure = _("⚠️ I could not get that done, and changed nothing. Please try it in other words.")
            return Message("assistant", failure)
        lines = [_("That took more steps than I allow myself at once, so I stopped here.")]
        if left := writes_left(self.steps):
            if is_capped and len(latest_calls(self.steps)) == 1:  # One at a time, so the later ones are not known.
                left.append(_("Anything that comes after that"))
            lines += ["", _("Not done yet:"), *(f"- {with_near_days(line, keeps_dates=True)}" for line in left)]
        return Message("assistant", "\n".join([*lines, "", _("Say “go on” for the rest.")]))

    def has_acted(self) -> bool:
        return bool(self.tools_that_acted())

    def has_left_undone(self, answer: Message | None, own_words: str, stand_in: StandIn, *, is_false: bool) -> bool:
        """Whether the no-model path should have a try. A question of the model's is the user's to answer."""
        if self.awaits_tap() or (self.has_acted() and not is_false):
            return False
        if is_false or not (answer and answer.content.strip()):
            return True
        if is_question(answer.content):
            return stand_in.is_small_talk(answer.content)
        return (
            ends_in_failed_write(self.steps) or is_unmet_request(own_words, now=timezone.now()) or stand_in.has_order()
        )

    def tools_that_acted(self) -> list[str]:
        """The tools that wrote, or showed a plan. With no arguments and no receipt, a writing tool has only read."""
        plans = [call.name for step in self.steps for call in step.calls if call.name.startswith("plan_")]
        writes = (call for call, _result in writes_made(self.steps))
        return plans + [call.name for call in writes if call.arguments != "{}" or has_receipts(self.turn)]

    def awaits_tap(self) -> bool:
        return any(map(is_held, self.steps))

    def fitted_to_buttons(self, answer: Message, own_words: str) -> Message:
        if self.awaits_tap():
            has_read = is_in_view(self.turn, self.steps)
            return replace(answer, content=beside_a_card(answer.content, said=own_words, has_read=has_read))
        words = without_a_card(answer.content, said=own_words, has_acted=self.has_acted(), now=self.now)
        return replace(answer, content=words)

    def qualified(self, answer: Message) -> Message:
        """Corrects an answer that reports success, and passes over a call that failed."""
        if self.chose_a_time():
            notice = _("⚠️ You named no time, so I chose one.")
            answer = Message("assistant", f"{answer.content}\n\n{notice}".strip())
        is_incomplete = not self.awaits_tap() and ends_in_failed_write(self.steps) and self.tools_that_acted()
        if not (is_incomplete and (goes_along(answer.content) or reports_success(answer.content))):
            return answer
        warning = _("⚠️ One of the steps failed. Only what has a receipt was done.")
        return Message("assistant", f"{warning}\n\n{answer.content}")

    def chose_a_time(self) -> bool:
        """In words that Amaya cannot read as a request, a time may be implied, so it is stored but pointed out."""
        made = [(call.name, given_arguments(call)) for call, _result in writes_made(self.steps)]
        if not made:
            return False
        grounds = Grounds(self.turn)
        return any(
            grounds.is_titled_from_the_message(given) and grounds.invents_a_time(name, given) for name, given in made
        )

    def is_false(self, answer: Message, own_words: str) -> bool:
        now = timezone.now()
        if self.awaits_tap():  # Asking again would get nothing more done.
            return False
        if names := self.tools_that_acted():
            sets_none = all(name.startswith(_SETS_NO_REMINDER) for name in names)
            return sets_none and promises_missing_reminder(answer.content, said=own_words, now=now)
        was_asked = bool(self.history) and is_question(self.history[-1].content)
        return makes_false_claim(answer.content, said=own_words, was_asked=was_asked, now=now)

    def _ask(self) -> Message:
        while True:
            try:
                request = self._request()
                return stoppably(partial(gateway.ask, request), partial(unstopped, self.turn)).message
            except ContextOverflowError:
                logger.warning("Turn %s is too long for the model", self.turn.pk)
                if not self._shrink():
                    raise

    def _request(self) -> LLMRequest:
        steps = [_truncate_result(step) for step in self.steps] if self.is_shortened else self.steps
        messages = [*alternating(without_outside_text(self.history)), self.prompt, *steps]
        return LLMRequest(self.system, messages, offered_tools(loaded_groups(self.now)), smart=self.turn.smart)

    def _shrink(self) -> bool:
        """Drops older turns first, then most of the context and of each result. False when nothing can go."""
        if self.history:
            shorter = recent_history(self.now, max_bytes=sum(map(size_in_bytes, self.history)) // 3)
            self.history = shorter if len(shorter) < len(self.history) else []
        elif not self.is_shortened:
            self.prompt = replace(
                self.prompt, content=with_world(self.user_text, self.now, max_chars=_SHORT_CONTEXT_CHARS)
            )
            self.is_shortened = True
        else:
            return False
        return True


def _truncate_result(step: Message) -> Message:
    return replace(step, content=bounded(step.content, _SHORT_RESULT_BYTES)) if step.role == "tool" else step
