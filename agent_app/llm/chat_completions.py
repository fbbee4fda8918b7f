"""Chat Completions, which nearly every service and local server speaks."""

from typing import Any
from urllib.parse import urlsplit

from agent_app.llm.base import FunctionCall, Json, LLMRequest, LLMResponse, Message
from agent_app.llm.failures import error_from
from agent_app.llm.history import assistant_message, replay_of, with_replay
from agent_app.llm.openai_client import OpenAIClient, data_url, function_call
from agent_app.llm.remote import UNSIGNED, Service, Workarounds, token_count
from agent_app.llm.workarounds import Workaround

# What DeepSeek, OpenRouter and Gemini add to a message, and expect back.
_ECHOED_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")
# Given none, Ollama sets both to 1.0, over the model's own values.
_OLLAMA_SAMPLING = {"temperature": 0.6, "top_p": 0.95}
_OLLAMA_PORT = 11434


class ChatCompletionsClient(OpenAIClient):
    path = "/chat/completions"

    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._is_ollama = urlsplit(service.base_url).port == _OLLAMA_PORT  # Elsewhere, its first answer tells.

    def encode(self, request: LLMRequest, model: str, workarounds: Workarounds) -> Json:
        """Sets no length, which thinking can use up, and mostly no temperature, which reasoning models refuse."""
        system = [{"role": "system", "content": request.system}] if request.system else []
        payload: Json = {"model": model, "messages": system + [self._message(m, workarounds) for m in request.messages]}
        if request.tools:
            payload["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if effort := self._effort(request, workarounds):
            payload["reasoning_effort"] = effort
        if Workaround.NO_THINKING in workarounds:
            payload["enable_thinking"] = False
        return payload | _OLLAMA_SAMPLING if self._is_ollama else payload

    def decode(self, answer: Json, request: LLMRequest) -> LLMResponse:
        self._is_ollama |= answer.get("system_fingerprint") == "fp_ollama"
        choice = answer["choices"][0]
        if choice.get("error"):
            raise error_from(200, choice, host=self.service.host)
        # `finish_reason` is no guide: some services say "stop" beside their tool calls.
        raw, usage = choice["message"], answer.get("usage")
        raw_calls = raw.get("tool_calls") or []
        message = assistant_message(
            _text(raw.get("content") or raw.get("refusal")),
            [function_call(call.get("id"), call["function"]) for call in raw_calls],
            history=request.messages,
            reasoning=_text(raw.get("reasoning_content") or raw.get("reasoning")),
        )
        replay = {name: raw[name] for name in _ECHOED_FIELDS if raw.get(name) is not None}
        if extras := {
            c.id: r["extra_content"] for c, r in zip(message.calls, raw_calls, strict=True) if r.get("extra_content")
        }:
            replay["calls"] = extras
        return LLMResponse(
            with_replay(message, self.origin, replay),
            input_tokens=token_count(usage, "prompt_tokens"),
            output_tokens=token_count(usage, "completion_tokens"),
        )

    def _effort(self, request: LLMRequest, workarounds: Workarounds) -> str:
        if self._is_ollama and not request.smart and Workaround.NO_EFFORT not in workarounds:
            return "none"  # It thinks unless told not to, which takes a small machine longer than a chat can wait.
        must_be_none = Workaround.TOOLS_WITHOUT_EFFORT in workarounds and Workaround.NO_EFFORT not in workarounds
        return "none" if request.tools and must_be_none else self.effort_for(request, workarounds)

    def _message(self, message: Message, workarounds: Workarounds) -> Json:
        if message.role == "tool":
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
        if message.role == "user":
            return {"role": "user", "content": _user_content(message)}
        encoded: Json = {"role": "assistant", "content": message.content, **(replay_of(message, self.origin) or {})}
        extras = encoded.pop("calls", {})
        if message.calls:
            encoded["tool_calls"] = [_call(call, extras.get(call.id)) for call in message.calls]
        if message.calls and Workaround.SIGN_CALLS in workarounds:
            encoded["tool_calls"][0].setdefault("extra_content", {"google": {"thought_signature": UNSIGNED}})
        if Workaround.SEND_REASONING in workarounds:
            encoded.setdefault("reasoning_content", message.reasoning)
        return encoded


def _user_content(message: Message) -> str | list[Json]:
    if not message.media:
        return message.content
    text: list[Json] = [{"type": "text", "text": message.content}] if message.content else []
    return text + [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in message.media]


def _call(call: FunctionCall, extra: Json | None) -> Json:
    encoded: Json = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
    return encoded | {"extra_content": extra} if extra else encoded


def _text(content: Any) -> str:
    """Content is text, null, or (from Mistral and some relays) a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
