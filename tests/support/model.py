"""A scripted model behind a Chat Completions server that refuses what real services refuse."""

import itertools
import json
import re
from collections import deque
from dataclasses import dataclass

from tests.support.http import DISCONNECT, HANG, LoopbackServer, Reply

__all__ = ["DISCONNECT", "HANG", "KEY", "Call", "FakeModel", "call", "error"]

KEY = "loopback-model-key"
_AUDIO_FORMATS = (".flac", ".mp3", ".mp4", ".mpeg", ".mpga", ".m4a", ".ogg", ".wav", ".webm")


@dataclass(frozen=True)
class Call:
    """Build one directly to script arguments that are not JSON, or a particular id."""

    name: str
    arguments: str
    id: str | None = None


def call(name, /, **arguments):
    return Call(name, json.dumps(arguments, ensure_ascii=False))


def error(status, message="The server had an error.", /, **fields):
    return Reply(status, {"error": {"message": message, **fields}})


class Refusal(Exception):
    """The request breaks one of the service's rules."""


class ScriptedModel(LoopbackServer):
    """Each request takes the next queued step, or `default` when none is left.

    A step is a reply (str), a `call(...)`, a list of calls and text, a raw `Reply` such as `error(...)`, HANG,
    DISCONNECT, or a function from the request's body to any of those.
    """

    key = KEY

    def __init__(self, default="OK."):
        super().__init__()
        self.default = default
        self.status = 200
        self.delay = 0
        self.usage = (100, 10)  # The input and output tokens that each answer reports.
        self.rule = lambda body: None  # A vendor's own check: it returns a `Reply` to refuse the request.
        self.requests = []
        self.rejected = []  # Why each malformed request was refused.
        self._steps = deque()
        self._serial = itertools.count(1)

    def queue(self, *steps):
        self._steps.extend(steps)

    def converse(self, body):
        self.requests.append(body)
        self.stopping.wait(self.delay)
        if self.status != 200:
            return error(self.status)
        try:
            self.check(body)
        except Refusal as refusal:
            self.rejected.append(str(refusal))
            return error(400, str(refusal), type="invalid_request_error")
        step = self.rule(body) or self._next_step()
        step = step(body) if callable(step) else step
        if isinstance(step, Reply) or step is HANG or step is DISCONNECT:
            return step
        parts = step if isinstance(step, list | tuple) else [step]
        text = "".join(part for part in parts if isinstance(part, str))
        return Reply(200, self.answer(body, text, [part for part in parts if isinstance(part, Call)]))

    def check(self, body):
        raise NotImplementedError

    def answer(self, body, text, calls):
        raise NotImplementedError

    def call_id(self, call):
        return f"call_{next(self._serial)}" if call.id is None else call.id

    def _next_step(self):
        try:
            return self._steps.popleft()
        except IndexError:
            return self.default


class FakeModel(ScriptedModel):
    """Point OPENAI_BASE_URL at `url` (with or without /v1), and OPENAI_API_KEY at `key`."""

    route = "/chat/completions"

    def __init__(self, default="OK."):
        super().__init__(default)
        self.transcript = ""  # Text, or a `Reply`.
        self.uploads = []
        self.embed = lambda text: [1.0, float(len(text))]

    def respond(self, request):
        if request.headers["Authorization"] != f"Bearer {self.key}":
            return error(401, "Incorrect API key provided.", code="invalid_api_key")
        path = request.path.removeprefix("/v1")
        if path == self.route:
            return self.converse(request.params)
        if self.status != 200:
            return error(self.status)
        if path == "/audio/transcriptions":
            return self._transcribe(request.params["file"])
        if path == "/embeddings":
            return self._embeddings(request.params)
        return error(404, f"Unknown request URL: {request.path}")

    def check(self, body):
        messages = body["messages"]
        if not any(message["role"] == "user" for message in messages):
            raise Refusal("No user query found in messages.")
        if any(message["role"] == "system" for message in messages[1:]):
            raise Refusal("System message must be at the beginning.")
        if body.get("tools") == []:
            raise Refusal("'tools' is too short.")
        if unsupported := {"max_tokens", "temperature"} & body.keys():
            raise Refusal(f"Unsupported parameter: {unsupported.pop()}.")
        check_tool_names([tool["function"]["name"] for tool in body.get("tools", [])])
        _check_order(messages)

    def answer(self, body, text, calls):
        message = {"role": "assistant", "content": text or None}
        if calls:
            message["tool_calls"] = [
                {"id": self.call_id(c), "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
                for c in calls
            ]
        return completion(message, model=body["model"], usage=self.usage)

    def _transcribe(self, file):
        self.uploads.append(file)
        if not file.name.endswith(_AUDIO_FORMATS):
            return error(400, f"Unsupported file format {file.name.rpartition('.')[2]}")
        return self.transcript if isinstance(self.transcript, Reply) else Reply(200, {"text": self.transcript})

    def _embeddings(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        data = [{"object": "embedding", "index": i, "embedding": self.embed(text)} for i, text in enumerate(texts)]
        usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
        return Reply(200, {"object": "list", "model": body["model"], "data": data, "usage": usage})


def completion(message, *, model="fake", usage=(100, 10)):
    """A whole response body around one assistant message."""
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if message.get("tool_calls") else "stop"}
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return {
        "id": "chat",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [choice],
        "usage": counts,
    }


def check_tool_names(names):
    if len(set(names)) < len(names):
        raise Refusal("Tool names must be unique.")
    for name in names:
        if name == "search" or not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
            raise Refusal(f"Tool names are not allowed to be {name!r}.")


def check_call(call_id, name, arguments, seen_ids):
    if not call_id or len(call_id) > 40 or call_id in seen_ids:
        raise Refusal(f"The tool call id {call_id!r} is empty, too long or repeated.")
    seen_ids.add(call_id)
    check_tool_names([name])
    try:
        json.loads(arguments).keys()
    except (ValueError, AttributeError):
        raise Refusal("The arguments of a tool call must be a JSON object.") from None


def _check_order(messages):
    seen_ids, unanswered = set(), []
    for message in [*messages, {"role": "end", "content": "."}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                raise Refusal("A message with role 'tool' must respond to a preceding message with 'tool_calls'.")
            unanswered.remove(message["tool_call_id"])
            continue
        if unanswered:
            raise Refusal(f"These tool calls have no response messages: {unanswered}.")
        if not message.get("content") and not message.get("tool_calls"):
            raise Refusal(f"A message with role {message['role']!r} must not be empty.")
        for made in message.get("tool_calls", []):
            check_call(made["id"], made["function"]["name"], made["function"]["arguments"], seen_ids)
            unanswered.append(made["id"])
