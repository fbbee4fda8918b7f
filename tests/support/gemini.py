"""A scripted model behind Gemini's generateContent, strict about turn order and thought signatures."""

import base64
import json
import re

from tests.support.model import Refusal, ScriptedModel, error

_SKIP = "skip_thought_signature_validator"


class FakeGemini(ScriptedModel):
    """Each of `requests` also holds the `model` that its path named."""

    def __init__(self, default="OK."):
        super().__init__(default)
        self.signatures = []

    def respond(self, request):
        if request.headers["x-goog-api-key"] != self.key:
            return error(400, "API key not valid. Please pass a valid API key.", code=400, status="INVALID_ARGUMENT")
        if not (route := re.fullmatch(r"/v1(?:beta)?/models/([\w.-]+):generateContent", request.path)):
            return error(404, "Not found.", code=404)
        if route[1].endswith("-latest") and not request.path.startswith("/v1beta/"):
            return error(404, f"models/{route[1]} is not found for API version v1.", code=404)
        if request.size > 20_000_000:
            return error(400, "Request payload size exceeds the limit.", code=400)
        return self.converse(request.params | {"model": route[1]})

    def check(self, body):
        previous_role, unanswered = None, []
        for content in body["contents"]:
            parts = content["parts"]
            if not parts or any(part.get("text") == "" and "thoughtSignature" not in part for part in parts):
                raise Refusal("contents.parts must not be empty.")
            if _identities(parts, "functionResponse") != unanswered or (unanswered and content["role"] != "user"):
                raise Refusal("The function response parts must match the parts of the function call turn.")
            if unanswered := _identities(parts, "functionCall"):
                if previous_role != "user":
                    raise Refusal("A function call turn must come right after a user or function response turn.")
                self._check_signature(next(part for part in parts if "functionCall" in part))
            previous_role = content["role"]
        if previous_role != "user":
            raise Refusal("Requests must end with a user turn.")

    def answer(self, body, text, calls):
        parts = [{"text": text}] if text else []
        parts += [{"functionCall": {"name": c.name, "args": json.loads(c.arguments), "id": c.id}} for c in calls]
        if parts:
            self.signatures.append(base64.b64encode(b"\xfb\xff signed %d" % len(self.signatures)).decode())
            parts[-len(calls) or 0]["thoughtSignature"] = self.signatures[-1]
        usage = {"promptTokenCount": self.usage[0], "candidatesTokenCount": self.usage[1] - 3, "thoughtsTokenCount": 3}
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}

    def _check_signature(self, part):
        if "thoughtSignature" not in part:
            raise Refusal("Function call is missing a thought_signature.")
        if decoded(part["thoughtSignature"]) not in map(decoded, [_SKIP, *self.signatures]):
            raise Refusal("Corrupted thought signature.")


def decoded(text):
    """Google reads bytes in either base64 alphabet."""
    return base64.urlsafe_b64decode(text)


def _identities(parts, kind):
    return [(part[kind]["name"], part[kind].get("id")) for part in parts if kind in part]
