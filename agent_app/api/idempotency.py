"""Makes a retry safe: a call that repeats a key gets the first answer, and does nothing."""

import hashlib
import json
from collections.abc import Callable, Mapping
from datetime import datetime
from http import HTTPStatus
from typing import Any

from agent_app.api.answers import Answer, refusal
from agent_app.jobs import answered_calls
from agent_app.models import AnsweredCall
from agent_app.toolkit.registry import Tool
from amaya_site.accounts.scope import current_user, user_atomic
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.wakeups import wake

# Forbidden here is a call that waits for the user's tap. Any other failure changed nothing, and leaves its key free.
_KEPT_STATUSES = (HTTPStatus.OK, HTTPStatus.FORBIDDEN)


def fingerprint(tool: Tool, arguments: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps([tool.name, arguments], sort_keys=True).encode()).hexdigest()


def answer_once(
    tool: Tool, arguments: Mapping[str, Any], run: Callable[[], Answer], *, caller_id: str, key: str, now: datetime
) -> Answer:
    """A write shares its transaction with its key, which holds through a crash and makes a second request wait.

    Other tools may be slow, and must not hold up reminders with a transaction, so they take a lock.
    """
    request = fingerprint(tool, arguments)
    with user_atomic() if tool.writes else file_lock(lease_path("api", current_user().pk)):
        if earlier := AnsweredCall.objects.filter(caller_id=caller_id, key=key).first():
            if earlier.fingerprint == request:
                return Answer(earlier.status, earlier.body, is_replayed=True)
            error = "That Idempotency-Key was used for another call. Send a new key with each new call."
            return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, error)
        answer = run()
        if answer.status in _KEPT_STATUSES:
            AnsweredCall.objects.create(
                caller_id=caller_id,
                key=key,
                fingerprint=request,
                status=answer.status,
                body=answer.body,
                created_at_utc=now,
            )
            wake(answered_calls.JOB)
        return answer
