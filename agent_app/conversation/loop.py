"""The tool loop: ask the model, run what it calls, and stop at an answer or at the budget."""

from dataclasses import asdict, replace

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.conversation.groups import loaded_groups
from agent_app.conversation.history import as_message, recent_history
from agent_app.conversation.prompt import system_prompt, with_world
from agent_app.llm import gateway
from agent_app.llm.base import FunctionCall, LLMRequest, Message
from agent_app.models import ConversationMessage, Turn
from agent_app.tools.registry import all_tools, offered_tools
from agent_app.tools.runner import ToolResult, run_tool
from amaya_site.accounts.scope import user_atomic
from amaya_site.text import storable
from schedule_app import outbox

Role = ConversationMessage.Role


def converse(turn: Turn) -> Message:
    """Returns the model's answer, not yet stored. Raises `LLMError`.

    Every step is stored as it happens, so after a crash the turn goes on from where it was.
    """
    now = timezone.now()
    system, history = system_prompt(now), recent_history(now)
    asked, *steps = map(as_message, turn.messages.all())
    asked = replace(asked, content=with_world(asked.content, now))
    while True:
        for call in _unanswered(steps):
            steps.append(_run(turn, call, steps))
        if steps:
            outbox.send_posted()  # The receipts need not wait for the model's next words.
        if _calls_made(steps) > settings.MAX_TOOL_CALLS:
            return Message("assistant", _("That took more steps than I allow myself at once, so I stopped here."))
        answer = gateway.ask(LLMRequest(system, [*history, asked, *steps], offered_tools(loaded_groups(now)))).message
        if not answer.calls:
            return answer
        steps.append(message_store(turn, answer))


def message_store(turn: Turn, message: Message) -> Message:
    turn.messages.create(
        role=message.role,
        content=storable(message.content),
        calls=[asdict(call) for call in message.calls],
        call_id=message.call_id,
        reasoning=storable(message.reasoning),
        replay=message.replay,
        at_utc=timezone.now(),
    )
    return message


def _unanswered(steps: list[Message]) -> list[FunctionCall]:
    answered = {step.call_id for step in steps}
    return [call for step in steps for call in step.calls if call.id not in answered]


def _calls_made(steps: list[Message]) -> int:
    return sum(step.role == Role.TOOL for step in steps)


def _run(turn: Turn, call: FunctionCall, steps: list[Message]) -> Message:
    def answer(content: str) -> Message:
        return message_store(turn, Message("tool", content, call_id=call.id))

    if _calls_made(steps) >= settings.MAX_TOOL_CALLS:
        return answer(ToolResult(ok=False, error="Not run: this turn has used all its tool calls.").to_json())
    action = Action(timezone.now(), sheet=turn.pk, turn=turn)
    tool = all_tools().get(call.name)
    if not (tool and tool.writes):
        return answer(run_tool(call.name, call.arguments, action).to_json())
    with user_atomic():  # The write and its result are stored together, so a resumed turn cannot repeat it.
        return answer(run_tool(call.name, call.arguments, action).to_json())
