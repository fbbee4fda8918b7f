"""What a call is answered with: the tool's JSON, and the HTTP status that goes with it."""

from dataclasses import dataclass
from http import HTTPStatus

from agent_app.toolkit.registry import ToolUnavailable
from agent_app.toolkit.runner import ToolResult
from amaya_site.errors import AmayaError, Conflict, NotFound, StorageError

_STATUS_OF_CAUSE: list[tuple[type[Exception], HTTPStatus]] = [
    (NotFound, HTTPStatus.NOT_FOUND),
    (Conflict, HTTPStatus.CONFLICT),
    (StorageError, HTTPStatus.SERVICE_UNAVAILABLE),
    (ToolUnavailable, HTTPStatus.SERVICE_UNAVAILABLE),
    (AmayaError, HTTPStatus.BAD_REQUEST),
]


@dataclass(frozen=True)
class Answer:
    status: int
    body: str
    is_replayed: bool = False
    retry_after_seconds: int = 0

    @property
    def ok(self) -> bool:
        return self.status == HTTPStatus.OK

    @classmethod
    def of(cls, result: ToolResult) -> "Answer":
        if result.ok:
            return cls(HTTPStatus.OK, result.to_json())
        statuses = (status for cause, status in _STATUS_OF_CAUSE if result.cause and issubclass(result.cause, cause))
        return cls(next(statuses, HTTPStatus.INTERNAL_SERVER_ERROR), result.to_json())


def refusal(status: int, error: str, *, retry_after_seconds: int = 0) -> Answer:
    return Answer(status, ToolResult(ok=False, error=error).to_json(), retry_after_seconds=retry_after_seconds)
