"""The base of the loopback servers that stand at the far end of the network."""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

HANG = object()  # Never answer.
DISCONNECT = object()  # Drop the connection with no answer.


class Upload(NamedTuple):
    name: str
    data: bytes


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    params: dict  # The query string and the body together, whether that was JSON, a form or multipart.
    size: int
    body: bytes = b""


@dataclass
class Reply:
    """`body` is sent as JSON unless it is bytes, text (as HTML) or an iterator of bytes (in chunks)."""

    status: int = 200
    body: Any = None
    headers: dict = field(default_factory=dict)


def wait_for(predicate, timeout=10):
    """Returns the predicate's first true value, or fails the test."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.005)
    return value


class LoopbackServer:
    """A context manager. Subclasses implement `respond(request)`, returning a `Reply`, HANG or DISCONNECT."""

    wait_for = staticmethod(wait_for)

    def __init__(self):
        self.stopping = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self._connections = set()
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        if self.stopping.is_set():
            return
        self.stopping.set()
        socket.create_connection(("127.0.0.1", self.port)).close()  # The portable way to wake accept().
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def respond(self, request):
        raise NotImplementedError

    def _accept(self):
        while not self.stopping.is_set():
            connection, address = self._listener.accept()
            self._connections.add(connection)
            threading.Thread(target=self._serve, args=(connection, address), daemon=True).start()

    def _serve(self, connection, address):
        with connection, suppress(OSError):  # Tests kill clients in mid-request.
            _Handler(connection, address, self)
        self._connections.discard(connection)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        raw, target = self.rfile.read(length), urlsplit(self.path)
        reply = DISCONNECT
        if len(raw) == length:
            params = dict(parse_qsl(target.query)) | _decode(self.headers, raw)
            reply = self.server.respond(Request(self.command, unquote(target.path), self.headers, params, length, raw))
        if reply is HANG:
            self.server.stopping.wait()
        if isinstance(reply, Reply):
            self._send(reply)
        else:
            self.close_connection = True

    do_DELETE = do_GET = do_PROPFIND = do_PUT = do_REPORT = do_POST

    def log_message(self, *args):
        pass

    def _send(self, reply):
        body = reply.body
        headers = {"Content-Type": "text/html" if isinstance(body, str) else "application/json"}
        if isinstance(body, Iterator):
            headers["Connection"] = "close"
        else:
            text = body if isinstance(body, str | bytes) else json.dumps(body)
            body = [text.encode() if isinstance(text, str) else text]
            headers["Content-Length"] = len(body[0])
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)


def _decode(headers, raw):
    if not raw:
        return {}
    if headers.get_content_subtype() == "json":
        return json.loads(raw)
    if headers.get_content_maintype() != "multipart":
        return dict(parse_qsl(raw.decode(), keep_blank_values=True))
    form = BytesParser(policy=HTTP).parsebytes(b"Content-Type: %s\r\n\r\n%s" % (headers["Content-Type"].encode(), raw))
    return {part.get_param("name", header="Content-Disposition"): _form_value(part) for part in form.iter_parts()}


def _form_value(part):
    data = part.get_payload(decode=True)
    return Upload(part.get_filename(), data) if part.get_filename() else data.decode()
