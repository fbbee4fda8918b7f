"""Sorts the many ways in which services say no into the few that call for different action."""

import json
import re
from contextlib import suppress
from enum import StrEnum
from typing import Any

from agent_app.llm.base import ContextOverflowError, LLMError, LLMUnavailableError
from agent_app.llm.logs import scrubbed
from amaya_site.logs import preview
from amaya_site.text import storable

_MOST_DETAIL_CHARS = 4000  # Some servers quote the whole request back.
_OVERFLOW = re.compile(
    "context_length_exceeded|maximum context length|exceeds the context window|available context size"
    "|input token count|range of input length|prompt is too long|exceeded model token limit"
    "|(longer than|exceeds) the context length|too large to process",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile("credit_balance_exhausted|arrearage|insufficient.balance", re.IGNORECASE)
_REGION = re.compile("unsupported_country|location is not supported|not available in your region", re.IGNORECASE)
_BAD_KEY = re.compile("api.key.(not.valid|invalid|expired)", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile("model.not.(found|exist)|not a valid model", re.IGNORECASE)


class Cause(StrEnum):
    UNREACHABLE = "no connection"
    DROPPED = "connection lost"
    TIMEOUT = "no answer in time"
    BAD_KEY = "key refused"
    REGION = "not offered in this region"
    NO_CREDIT = "out of credit"
    RATE_LIMIT = "rate limit reached"
    BUSY = "service busy"
    OUTAGE = "service error"
    NOT_FOUND = "unknown model or address"
    UNREADABLE = "unreadable answer"
    REFUSED = "request refused"


class ServiceError(LLMUnavailableError):
    """One service's failure to answer one request."""

    def __init__(self, cause: Cause, detail: str = "", *, retry_after: float = 0) -> None:
        self.cause = cause
        self.detail = scrubbed(storable(detail))[:_MOST_DETAIL_CHARS]
        self.retry_after = retry_after
        super().__init__(f"{cause} ({preview(self.detail, 200)})" if detail else str(cause))


def error_from(status: int, body: Any, *, host: str, retry_after: str = "") -> LLMError:
    """`body` is the parsed error: wrapped in "error" or not, inside a list (Gemini), or plain text."""
    error = body[0] if isinstance(body, list) and body else body
    error = error.get("error") or error if isinstance(error, dict) else error
    if status == 200 and isinstance(error, dict) and isinstance(error.get("code"), int):
        status = error["code"]  # OpenRouter has sent its 200 by the time that the model fails.
    message = f"HTTP {status}: {error.get('message', '')}" if isinstance(error, dict) else f"HTTP {status}:"
    # The telling words may be in any field, such as a relay's copy of the upstream error.
    detail = f"{message} {_other_fields(error)}".strip()
    if status != 429 and _OVERFLOW.search(detail):
        return ContextOverflowError(preview(scrubbed(detail)))
    return ServiceError(_cause(status, detail, host), detail, retry_after=_seconds(retry_after))


def _other_fields(error: Any) -> str:
    if not isinstance(error, dict):
        return str(error or "")
    fields = {name: value for name, value in error.items() if value and name != "message"}
    return json.dumps(fields, ensure_ascii=False) if fields else ""


def _cause(status: int, detail: str, host: str) -> Cause:
    # DashScope also says "insufficient_quota" of a tokens-per-minute limit, which passes.
    out_of_quota = "insufficient_quota" in detail and not host.endswith("aliyuncs.com")
    if status == 402 or out_of_quota or _NO_CREDIT.search(detail):
        return Cause.NO_CREDIT
    if _REGION.search(detail):
        return Cause.REGION
    if status in (401, 403) or _BAD_KEY.search(detail):
        return Cause.BAD_KEY
    if status in (404, 405) or _NO_SUCH_MODEL.search(detail):
        return Cause.NOT_FOUND
    if status == 429:
        return Cause.RATE_LIMIT
    if status in (408, 502, 503, 529):
        return Cause.BUSY
    return Cause.REFUSED if 400 <= status < 500 else Cause.OUTAGE


def _seconds(header: str) -> float:
    with suppress(ValueError):
        return max(0, float(header))
    return 0
