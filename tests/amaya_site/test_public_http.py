"""Names are resolved by a stub, and nothing is connected to but the test's own loopback server."""

import gzip
import threading
import time
import tracemalloc
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from amaya_site import public_http
from amaya_site.public_http import FetchError, fetch, is_public
from tests.support.http import LoopbackServer, Reply

LIMITS = {"max_bytes": 1000, "seconds": 5}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers["Host"].split(":")[0], self.headers["Authorization"]))
        if self.path == "/trickle":
            with suppress(OSError):
                for byte in b"HTTP/1.0 200 OK\r\nX: " + b"x" * 200:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.05)
            return
        host = self.path.partition("/to/")[2]
        self.send_response(302 if host or self.path == "/loop" else 200)
        self.send_header("Location", f"http://{host}:{self.server.server_port}/" if host else "/loop")
        self.end_headers()
        self.wfile.write(b"x" * 2000 if self.path == "/big" else b"hello")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """It stands for a public host. `home.test` has another loopback address, which stays private."""
    monkeypatch.setattr(public_http, "_resolve", lambda host: ["127.0.0.2" if host == "home.test" else "127.0.0.1"])
    monkeypatch.setattr(public_http, "is_public", lambda address: address == "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.seen, running.url = [], f"http://site.test:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def test_which_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: ::10.0.0.1"
    assert not [address for address in f"{private} {wrapped}".split() if is_public(address)]
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))


def test_it_connects_to_the_checked_address_and_keeps_a_password_to_its_host(server):
    answer = fetch(f"{server.url}/to/other.test", headers={"Authorization": "secret"}, **LIMITS)
    assert answer.content == b"hello"
    assert server.seen == [("site.test", "secret"), ("other.test", None)]


def test_a_private_host_is_opened_only_if_trusted(server, monkeypatch):
    monkeypatch.setattr(public_http, "is_public", is_public)
    url = f"http://127.0.0.1:{server.server_port}/"
    with pytest.raises(FetchError, match=r"private|内网"):
        fetch(url, **LIMITS)
    assert not server.seen
    assert fetch(url, trusted_host="127.0.0.1", **LIMITS).status == 200


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/to/home.test", "private|内网"), ("/loop", "too many|过多"), ("/big", "MB"), ("/trickle", "in time|及时")],
)
def test_limits(server, path, cause):
    with pytest.raises(FetchError, match=cause):
        fetch(server.url + path, max_bytes=1000, seconds=0.5 if path == "/trickle" else 5)


def test_a_compressed_page_is_refused_before_it_fills_memory():
    class Site(LoopbackServer):
        def respond(self, request):
            return Reply(200, b"" if request.path == "/empty" else packed, {"Content-Encoding": "gzip"})

    packed, limits = gzip.compress(bytes(60 * 1024**2)), {"max_bytes": 5 * 1024**2, "seconds": 5}
    with Site() as site:
        fetch(f"{site.url}/empty", trusted_host="127.0.0.1", **limits)  # The first request imports and loads much.
        tracemalloc.start()
        try:
            with pytest.raises(FetchError, match="MB"):
                fetch(site.url, trusted_host="127.0.0.1", **limits)
            assert tracemalloc.get_traced_memory()[1] < 12 * 1024**2
        finally:
            tracemalloc.stop()
