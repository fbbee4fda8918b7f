"""The real ntfy server, and a stand-in for Pushover that keeps its rules."""

import json
import socket
import subprocess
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
    token, user_key = "a" * 30, "u" * 30

    def __init__(self):
        super().__init__()
        self.messages, self.acknowledged, self.cancelled = [], set(), set()

    @property
    def ringing(self):
        emergencies = {f"r{number}" for number, one in enumerate(self.messages, 1) if one.get("priority") == "2"}
        return emergencies - self.acknowledged - self.cancelled

    def respond(self, request):
        fields = request.params
        if fields.get("token") != self.token or fields.get("user", self.user_key) != self.user_key:
            return Reply(400, {"status": 0, "errors": [f"invalid: {fields.get('user')} {fields.get('token')}"]})
        match request.path.removesuffix(".json").split("/")[2:]:
            case ["messages"]:
                self.messages.append(fields)
                if fields.get("priority") != "2":
                    return Reply(200, {"status": 1})
                if int(fields["retry"]) < 30 or int(fields["expire"]) > 10800:
                    return Reply(400, {"status": 0})
                return Reply(200, {"status": 1, "receipt": f"r{len(self.messages)}"})
            case ["receipts", receipt, "cancel"]:
                self.cancelled.add(receipt)
            case ["receipts", receipt]:
                return Reply(200, {"status": 1, "acknowledged": int(receipt in self.acknowledged), "expired": 0})
        return Reply(200, {"status": 1})
