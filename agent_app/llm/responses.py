"""OpenAI's Responses API, which its current models need in order to use tools while reasoning."""

import re

from agent_app.llm.base import Json, LLMRequest, LLMResponse, Message
from agent_app.llm.history import assistant_message, replay_of, with_replay
from agent_app.llm.openai_client import OpenAIClient, data_url, function_call
from agent_app.llm.remote import Workarounds, token_count
from agent_app.llm.workarounds import Workaround

# These cache only up to the last message unless told otherwise, and that message holds the clock.
_TAKES_CACHE_MARKS = re.compile(r"gpt-(5\.[6-9]|[6-9])")


class ResponsesClient(OpenAIClient):
    path = "/responses"

    def encode(self, request: LLMRequest, model: str, workarounds: Workarounds) -> Json:
        """With `store` off the service keeps nothing, so each request carries the earlier reasoning, encrypted."""
        items = [item for message in request.messages for item in self._items(message)]
        payload: Json = {"model": model, "store": False, "input": items}
        if request.system and _TAKES_CACHE_MARKS.match(model) and Workaround.NO_CACHE_MARK not in workarounds:
            stable = {"type": "input_text", "text": request.system, "prompt_cache_breakpoint": {"mode": "explicit"}}
            items.insert(0, {"role": "developer", "content": [stable]})
        elif request.system:
            payload["instructions"] = request.system
        if request.tools:
            # Strict mode would make every optional argument a required one.
            payload["tools"] = [{"type": "function", **vars(tool), "strict": False} for tool in request.tools]
        if effort := self.effort_for(request, workarounds):
            payload["reasoning"] = {"effort": effort}
        return payload

    def decode(self, answer: Json, request: LLMRequest) -> LLMResponse:
        output, usage = answer["output"], answer.get("usage")
        summaries = [part["text"] for item in _of_type(output, "reasoning") for part in item.get("summary") or []]
        message = assistant_message(
            _text(output),
            [function_call(item.get("call_id"), item) for item in _of_type(output, "function_call")],
            history=request.messages,
            reasoning="\n".join(summaries),
        )
        return LLMResponse(
            with_replay(message, self.origin, output),
            input_tokens=token_count(usage, "input_tokens"),
            output_tokens=token_count(usage, "output_tokens"),
        )

    def _items(self, message: Message) -> list[Json]:
        if message.role == "tool":
            return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
        if message.role == "user":
            return [{"role": "user", "content": _user_content(message)}]
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.calls
        ]
        output = replay_of(message, self.origin)
        if output and _text(output) == message.content and len(_of_type(output, "function_call")) == len(calls):
            return [item | calls.pop(0) if item["type"] == "function_call" else item for item in output]
        return [{"role": "assistant", "content": message.content}, *calls] if message.content else calls


def _user_content(message: Message) -> list[Json]:
    text = [{"type": "input_text", "text": message.content}] if message.content else []
    return text + [{"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in message.media]


def _of_type(output: list[Json], kind: str) -> list[Json]:
    return [item for item in output if item["type"] == kind]


def _text(output: list[Json]) -> str:
    parts = [part for item in _of_type(output, "message") for part in item["content"]]
    return "\n\n".join(part.get("text") or part.get("refusal") or "" for part in parts).strip()
