"""The HTTP client that both SDKs are given."""

import time
from collections.abc import Iterator
from functools import cache
from typing import cast

import httpx2

from agent_app.llm.failures import Cause, ServiceError

_CONNECT_SECONDS = 5
_IDLE_SECONDS = 50  # Long enough to spare a chat a TLS handshake per message, and under the usual minute of servers.
_tls_context = cache(httpx2.create_ssl_context)  # One for all providers, since loading the certificates is slow.


def http_client() -> httpx2.Client:
    return httpx2.Client(
        verify=_tls_context(),
        follow_redirects=True,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=_IDLE_SECONDS),
        event_hooks={"request": [_start_clock], "response": [_enforce_deadline]},
    )


def connection_error(error: BaseException) -> ServiceError:
    if isinstance(error, httpx2.ReadTimeout | httpx2.WriteTimeout | httpx2.ConnectTimeout):
        return ServiceError(Cause.TIMEOUT)
    dropped = isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError | httpx2.WriteError)
    return ServiceError(Cause.DROPPED if dropped else Cause.UNREACHABLE, str(error))


def _start_clock(request: httpx2.Request) -> None:
    timeout = request.extensions["timeout"]
    timeout["connect"] = min(timeout["read"], _CONNECT_SECONDS)
    request.extensions["deadline"] = time.monotonic() + timeout["read"]


def _enforce_deadline(response: httpx2.Response) -> None:
    stream = cast("httpx2.SyncByteStream", response.stream)
    response.stream = _TimedStream(stream, response.request.extensions["deadline"])


class _TimedStream(httpx2.SyncByteStream):
    """A busy DeepSeek or OpenRouter trickles blank lines for minutes, and each restarts httpx's own timeout."""

    def __init__(self, stream: httpx2.SyncByteStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The service kept the connection open without answering.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
