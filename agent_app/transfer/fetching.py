"""Downloads a subscribed calendar. No message names the address, which is usually the calendar's password."""

import ipaddress
import socket

import httpx2
from django.utils.translation import gettext as _

from agent_app.llm.transport import http_client
from agent_app.transfer.importing import refuse_oversize
from amaya_site.errors import AmayaError

TIMEOUT_SECONDS = 60
_MOST_REDIRECTS = 5
_HEADERS = {"Accept": "text/calendar, */*;q=0.5", "User-Agent": "Amaya"}


class FetchError(AmayaError):
    pass


def fetch(url: str) -> bytes:
    try:
        with http_client() as client:
            return _follow(client, httpx2.URL(url))
    except httpx2.TimeoutException:
        raise FetchError(_("The calendar's server did not answer in time.")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        cause = str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__
        raise FetchError(_("The calendar's server cannot be reached: %(cause)s") % {"cause": cause}) from None


def _follow(client: httpx2.Client, first: httpx2.URL) -> bytes:
    url = first
    for _hop in range(1 + _MOST_REDIRECTS):
        with client.stream("GET", url, headers=_HEADERS, timeout=TIMEOUT_SECONDS, follow_redirects=False) as response:
            if not response.next_request:
                return _body(response)
            url = response.next_request.url
        # The owner may name a server at home, but a server elsewhere must not point Amaya at one.
        if url.host != first.host and _is_private(url.host):
            raise FetchError(_("The calendar's server redirects to a private address."))
    raise FetchError(_("The calendar's server redirects too many times."))


def _body(response: httpx2.Response) -> bytes:
    if response.status_code != httpx2.codes.OK:
        raise FetchError(_("The calendar's server answered with HTTP %(status)d.") % {"status": response.status_code})
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        refuse_oversize(len(content))
    return bytes(content)


def _is_private(host: str) -> bool:
    return any(not ipaddress.ip_address(found[4][0]).is_global for found in socket.getaddrinfo(host, None))
