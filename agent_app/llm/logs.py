"""What the log says of model calls: previews at DEBUG, whole bodies at TRACE, and never media or secrets."""

import json
import logging
import re
from itertools import takewhile

from agent_app.llm.base import Json, LLMRequest, LLMResponse
from amaya_site.logs import TRACE, preview, redact

logger = logging.getLogger("agent_app.llm")

REQUEST_PREVIEW, TOOL_PREVIEW, ANSWER_PREVIEW = 300, 200, 400
_PRIVATE_VALUE = re.compile(
    r'("\w*(?:password|secret|token|api_key|email)\w*"\s*:\s*)"(?:[^"\\]|\\.)*"?', re.IGNORECASE
)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{60,}(?:(?:\r?\n|\\r|\\n)+[A-Za-z0-9+/_-]{60,})*={0,2}")


def request_sent(request: LLMRequest) -> None:
    if not logger.isEnabledFor(logging.DEBUG):
        return
    results = list(takewhile(lambda message: message.role == "tool", reversed(request.messages)))
    for result in reversed(results):
        logger.debug("Tool result for %s: %s", result.call_id, _preview(result.content, TOOL_PREVIEW))
    asked = next((message.content for message in reversed(request.messages) if message.role == "user"), "")
    logger.debug(
        "Asking for %s: %s | media: %s | tools: %s",
        request.purpose,
        _preview(asked.rpartition("[USER INPUT]")[2], REQUEST_PREVIEW),
        ", ".join(media.mime_type for message in request.messages for media in message.media) or "none",
        ", ".join(tool.name for tool in request.tools) or "none",
    )


def response_received(response: LLMResponse, *, purpose: str, seconds: float) -> None:
    message = response.message
    called = preview(", ".join(call.name for call in message.calls), TOOL_PREVIEW) or "none"
    logger.info(
        "%s answered (%s) in %.2f s: %d tokens in, %d out; tools called: %s.",
        *(response.model, purpose, seconds, response.input_tokens, response.output_tokens, called),
    )
    for call in message.calls:
        logger.debug("Tool call %s: %s %s", call.id, _preview(call.name, 64), _preview(call.arguments, TOOL_PREVIEW))
    if message.content:
        logger.debug("Answer: %s", _preview(message.content, ANSWER_PREVIEW))


def trace(label: str, body: Json) -> None:
    if logger.isEnabledFor(TRACE):
        text = json.dumps(body, ensure_ascii=False, default=lambda media: f"[{len(media)} bytes]")
        logger.log(TRACE, "%s: %s", label, scrubbed(text))


def scrubbed(text: str) -> str:
    """Without secrets or encoded media, which a service may echo in an error and a file may hold in short lines."""
    return _BASE64.sub("[base64]", redact(text))


def _preview(text: str, limit: int) -> str:
    """Blanks first and cuts afterwards, since half a secret would no longer be recognised."""
    text = _PRIVATE_VALUE.sub(r'\1"[redacted]"', scrubbed(text))
    return preview(_ADDRESS.sub("[redacted]", text) if "@" in text else text, limit)
