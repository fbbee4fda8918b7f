"""The real ntfy server, and a stand-in for Pushover that keeps its rules."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import httpx

from tests.support.http import LoopbackServer, Reply, wait_for


class RealNtfy:
    def __init__(self, url):
        self.url = url

    def is_up(self):
        with suppress(httpx.HTTPError):
            return httpx.get(f"{self.url}/v1/health").is_success

    def events(self, topic):
        return [json.loads(line) for line in httpx.get(f"{self.url}/{topic}/json?poll=1").text.splitlines()]

    def showing(self, topic):
        """What a subscribed phone still shows."""
        events = self.events(topic)
        removed = {event["sequence_id"] for event in events if event["event"] == "message_delete"}
        return [event for event in events if event["event"] == "message" and event["id"] not in removed]


@contextmanager
def real_ntfy():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["ntfy", "serve", f"--listen-http={address}", "--visitor-request-limit-burst=10000"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            server = RealNtfy(f"http://{address}")
            wait_for(server.is_up)
            yield server
        finally:
            process.kill()


class FakePush(LoopbackServer):
    """Takes whatever is posted, unless `fault` is a reply to give instead."""

    def __init__(self):
        super().__init__()
        self.requests, self.fault = [], None

    def respond(self, request):
        self.requests.append(request)
        return self.fault or Reply(200, {"id": f"m{len(self.requests)}"})


class FakeNtfy(FakePush):
    """Keeps in `published` each message that it took, with the time."""

    def __init__(self):
        super().__init__()
        self.published = []

    def respond(self, request):
        if fault := self.fault:
            return fault
        if request.path == "/":
            self.published.append((time.time(), request.params))
        return Reply(200, {"id": f"m{len(self.published)}"})


class FakePushover(LoopbackServer):
    """`fault` is a reply to give instead. `on_message` sees each message that is taken, and may replace the reply."""

    token, user_key = "a" * 30, "u" * 30

    def __init__(self):
        super().__init__()
        self.user_keys, self.fault, self.on_message = {self.user_key}, None, lambda receipt, fields: None
        self.messages, self.acknowledged, self.cancelled = [], set(), set()
        self.reported = set()  # The receipts whose acknowledgment a poll has been told of.
        self.hasty_polls = 0
        self._emergencies, self._expires_at, self._polled_at = {}, {}, {}
        self._lock = threading.Lock()

    @property
    def ringing(self):
        return self._emergencies.keys() - self.acknowledged - self.cancelled

    def respond(self, request):
        fields = request.params
        if fault := self.fault:
            return fault
        if fields.get("token") != self.token or ("user" in fields and fields["user"] not in self.user_keys):
            return _refusal(400, f"invalid: {fields.get('user')} {fields.get('token')}")
        with self._lock:
            match request.method, *request.path.removesuffix(".json").split("/")[1:]:
                case "POST", "1", "messages":
                    return self._take(fields)
                case "POST", "1", "receipts", "cancel_by_tag", tag:
                    self.cancelled |= {one for one, tags in self._emergencies.items() if tag in tags}
                case "POST", "1", "receipts", receipt, "cancel" if receipt in self._emergencies:
                    self.cancelled.add(receipt)
                case "GET", "1", "receipts", receipt if receipt in self._emergencies:
                    return self._poll(receipt)
                case "GET", "1", "apps", "limits":
                    pass
                case _:
                    return _refusal(404, "not found")
        return Reply(200, {"status": 1})

    def _take(self, fields):
        is_emergency = fields.get("priority") == "2"
        if not ("user" in fields and 0 < len(fields.get("message", "")) <= 1024 and len(fields["title"]) <= 250):
            return _refusal(400, "the user, message or title is invalid")
        if is_emergency and not (int(fields.get("retry", 0)) >= 30 and 0 < int(fields.get("expire", 0)) <= 10800):
            return _refusal(400, "retry or expire is invalid")
        self.messages.append(fields)
        receipt = f"r{len(self.messages)}" if is_emergency else ""
        if receipt:
            self._emergencies[receipt] = fields.get("tags", "").split(",")
            self._expires_at[receipt] = time.time() + int(fields["expire"])
        return self.on_message(receipt, fields) or Reply(200, {"status": 1} | ({"receipt": receipt} if receipt else {}))

    def _poll(self, receipt):
        now = time.time()
        if now - self._polled_at.get(receipt, 0) < 5:
            self.hasty_polls += 1
            return _refusal(429, "a receipt may be polled every 5 seconds")
        self._polled_at[receipt] = now
        if is_acknowledged := receipt in self.acknowledged:
            self.reported.add(receipt)
        has_expired = now > self._expires_at[receipt]
        return Reply(200, {"status": 1, "acknowledged": int(is_acknowledged), "expired": int(has_expired)})


def _refusal(status, cause):
    return Reply(status, {"status": 0, "errors": [cause]})
