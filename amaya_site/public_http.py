"""HTTP requests to addresses that someone else chose, which must not reach this host or its network."""

import ipaddress
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from django.utils.translation import gettext as _

from amaya_site.errors import AmayaError
from amaya_site.tls import tls_context

_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 5
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class FetchError(AmayaError):
    """Never names the address, which may be a password."""


@dataclass(frozen=True)
class Fetched:
    url: str  # After redirects.
    status: int
    headers: httpx2.Headers
    content: bytes


def fetch(
    url: str,
    *,
    max_bytes: int,
    seconds: float,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    trusted_host: str = "",
) -> Fetched:
    """Follows redirects with the same method and body, and returns any other status. Raises `FetchError`.

    `trusted_host` is one that the owner named, which may be at home. Every other host must be public.
    `Authorization` is dropped for good at a redirect to another origin, unless that only adds TLS.
    """
    deadline, sent = time.monotonic() + seconds, httpx2.Headers({"User-Agent": "Amaya", **(headers or {})})
    try:
        target = httpx2.URL(url)
        for _hop in range(1 + _MOST_REDIRECTS):
            with _open(method, target, sent, content, deadline, is_trusted=target.host == trusted_host) as response:
                if not response.has_redirect_location:
                    return Fetched(str(target), response.status_code, response.headers, _body(response, max_bytes))
            previous, target = target, target.join(response.headers["Location"])
            if target.netloc != previous.netloc or target.scheme not in (previous.scheme, "https"):
                sent.pop("Authorization", None)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        if isinstance(error, httpx2.TimeoutException) or time.monotonic() >= deadline:
            raise FetchError(_("The server did not answer in time.")) from None
        cause = str(error) if isinstance(error, httpx2.ConnectError | socket.gaierror) else type(error).__name__
        raise FetchError(_("The server cannot be reached: %(cause)s") % {"cause": cause}) from None
    raise FetchError(_("The server redirects too many times."))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):  # Several kinds carry an IPv4 address, which is where they lead.
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if not carried and ip.is_site_local:
            return False
        ip = carried or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


@contextmanager
def _open(
    method: str, url: httpx2.URL, headers: httpx2.Headers, content: bytes | None, deadline: float, *, is_trusted: bool
) -> Iterator[httpx2.Response]:
    """Connects to the very address that was checked, since a second look-up might give another."""
    if url.scheme not in ("http", "https") or not url.host:
        raise FetchError(_("Only http and https addresses can be read."))
    name = url.raw_host.decode()
    routes = [url] if is_trusted else [url.copy_with(host=address) for address in _public_addresses(name)]
    headers = httpx2.Headers({**headers, "host": url.netloc.decode()})
    with ExitStack() as stack:
        # A proxy would look the name up for itself.
        client = stack.enter_context(httpx2.Client(verify=tls_context(), trust_env=is_trusted))
        extensions = {"sni_hostname": name, "trace": _Cutoff(stack, deadline)}
        for route in routes:
            left = max(deadline - time.monotonic(), 0.001)
            timeout = httpx2.Timeout(left, connect=min(left, _CONNECT_SECONDS))
            request = client.stream(
                method, route, headers=headers, content=content, timeout=timeout, extensions=extensions
            )
            try:
                response = stack.enter_context(request)
                break
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if route is routes[-1]:
                    raise
        yield response
        if time.monotonic() >= deadline:  # A body with no stated length looks whole when it is cut off.
            raise httpx2.ReadTimeout("Cut off")


@dataclass(frozen=True)
class _Cutoff:
    """Closes the connection at the deadline. A server that trickles bytes would restart any timeout for ever."""

    stack: ExitStack
    deadline: float

    def __call__(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            connection = self.stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(self.deadline - time.monotonic(), _shut, [connection])
            timer.daemon = True
            timer.start()
            self.stack.callback(timer.cancel)


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _resolve(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def _public_addresses(host: str) -> list[str]:
    if not all(map(is_public, addresses := _resolve(host))):
        raise FetchError(_("That leads to a private address, which I do not open."))
    return addresses


def _body(response: httpx2.Response, max_bytes: int) -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > max_bytes:
            raise FetchError(_("The server's answer is larger than %(limit)g MB.") % {"limit": max_bytes / 1024**2})
    return bytes(content)
