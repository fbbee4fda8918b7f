"""Real CalDAV servers on loopback, another app's view of a calendar, and the unreliable network in between."""

import base64
import http.client
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from tests.support.http import LoopbackServer, Reply, wait_for

USERNAME, PASSWORD = "ann", "correct-horse-电池"
_LOGIN = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
_CALDAV = "urn:ietf:params:xml:ns:caldav"
_RADICALE_SETTINGS = """
[auth]
type = htpasswd
htpasswd_filename = {folder}/users
htpasswd_encryption = plain
delay = 0
[storage]
filesystem_folder = {folder}/collections
[logging]
level = critical
[web]
type = none
"""


def radicale(folder):
    (folder / "users").write_text(f"{USERNAME}:{PASSWORD}\n")
    (folder / "config").write_text(_RADICALE_SETTINGS.format(folder=folder))
    port = _free_port()
    return _serving(["radicale", "--config", folder / "config", "--hosts", f"127.0.0.1:{port}"], port, home="/ann/")


def xandikos(folder):
    port = _free_port()
    places = ["-d", folder / "collections", "--state-dir", folder / "state", "--autocreate"]
    command = ["xandikos", "serve", *places, "--no-detect-systemd", "-l", "127.0.0.1", "-p", str(port)]
    return _serving(command, port, home="/user/calendars/")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _serving(command, port, *, home):
    def is_up():
        assert process.poll() is None, f"{command[0]} did not start"
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    process = subprocess.Popen([sys.executable, "-m", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_for(is_up, timeout=60)
        yield Server(port, home)
    finally:
        process.kill()
        process.wait()


class Server:
    def __init__(self, port, home):
        self.port, self.home, self.url = port, home, f"http://127.0.0.1:{port}"
        self._made = []

    def ask(self, method, path, body=b"", headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(method, quote(path), body, {"Authorization": _LOGIN} if headers is None else headers)
            answer = connection.getresponse()
            kept = {name: answer.headers[name] for name in ("ETag", "Location") if name in answer.headers}
            return Reply(answer.status, answer.read(), kept)
        finally:
            connection.close()

    def new_calendar(self, name, *kinds):
        path = f"{self.home}calendar{len(self._made)}/"
        only = "".join(f'<c:comp name="{kind}"/>' for kind in kinds)
        only = only and f"<c:supported-calendar-component-set>{only}</c:supported-calendar-component-set>"
        settings = f"<set><prop><displayname>{name}</displayname>{only}</prop></set>"
        body = f'<c:mkcalendar xmlns="DAV:" xmlns:c="{_CALDAV}">{settings}</c:mkcalendar>'
        answer = self.ask("MKCALENDAR", path, body.encode(), {"Authorization": _LOGIN, "Content-Type": "text/xml"})
        assert answer.status == 201, answer
        self._made.append(path)
        return Calendar(self, path)

    def clear(self):
        for path in self._made:
            self.ask("DELETE", path)
        self._made.clear()


class Calendar:
    """As an app on a phone sees it. Entries are named by their file, and their lines are unfolded."""

    def __init__(self, server, path):
        self.server, self.path, self.url = server, path, server.url + path

    def put(self, name, *lines, kind="VTODO"):
        own = [f"BEGIN:{kind}", f"UID:{name}@phone.example", "DTSTAMP:20310101T000000Z", *lines, f"END:{kind}"]
        self.write(name, ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Phone//EN", *own, "END:VCALENDAR"])

    def write(self, name, lines):
        headers = {"Authorization": _LOGIN, "Content-Type": "text/calendar; charset=utf-8"}
        answer = self.server.ask("PUT", f"{self.path}{name}.ics", "\r\n".join([*lines, ""]).encode(), headers)
        assert answer.status in (201, 204), answer

    def get(self, name):
        answer = self.server.ask("GET", f"{self.path}{name}.ics")
        assert answer.status == 200, answer
        return _unfolded(answer.body.decode())

    def edit(self, name, **values):
        """Sets properties of the main entry, and leaves the rest. None takes one out."""
        lines = self.get(name)
        start = next(n for n, line in enumerate(lines) if line in ("BEGIN:VTODO", "BEGIN:VEVENT")) + 1
        end = next(n for n in range(start, len(lines)) if lines[n].startswith(("BEGIN:", "END:")))
        kept = [line for line in lines[start:end] if re.split("[:;]", line)[0] not in values]
        added = [f"{key}{'' if value[0] == ';' else ':'}{value}" for key, value in values.items() if value]
        self.write(name, [*lines[:start], *kept, *added, *lines[end:]])

    def delete(self, name):
        assert self.server.ask("DELETE", f"{self.path}{name}.ics").status in (200, 204)

    def entries(self):
        wanted = '<prop><c:calendar-data/></prop><c:filter><c:comp-filter name="VCALENDAR"/></c:filter>'
        body = f'<c:calendar-query xmlns="DAV:" xmlns:c="{_CALDAV}">{wanted}</c:calendar-query>'
        headers = {"Authorization": _LOGIN, "Depth": "1", "Content-Type": "text/xml"}
        found = {}
        for one in ElementTree.fromstring(self.server.ask("REPORT", self.path, body.encode(), headers).body):
            name = unquote(one.findtext("{DAV:}href")).rpartition("/")[2].removesuffix(".ics")
            found[name] = _unfolded(one.findtext(f".//{{{_CALDAV}}}calendar-data"))
        return found

    def titles(self):
        return sorted(value_of(lines, "SUMMARY") for lines in self.entries().values())


def value_of(lines, name):
    """Of the main entry's own property, or empty."""
    start = next(n for n, line in enumerate(lines) if line in ("BEGIN:VTODO", "BEGIN:VEVENT")) + 1
    for line in lines[start:]:
        if line.startswith(("BEGIN:", "END:")):
            break
        if re.split("[:;]", line)[0] == name:
            return line.partition(":")[2]
    return ""


def _unfolded(text):
    return re.sub(r"\r?\n[ \t]", "", text).splitlines()


class Network(LoopbackServer):
    """Passes requests on to a server, and keeps them. `meddle(request, pass_on)` may answer otherwise."""

    def __init__(self, server):
        super().__init__()
        self.server, self.requests, self.meddle = server, [], None

    def respond(self, request):
        def pass_on():
            headers = {name: value for name, value in request.headers.items() if name.lower() != "accept-encoding"}
            return self.server.ask(request.method, request.path, request.body, headers)

        self.requests.append(request)
        return self.meddle(request, pass_on) if self.meddle else pass_on()
