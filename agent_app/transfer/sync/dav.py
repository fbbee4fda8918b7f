"""The few WebDAV requests that syncing needs. No error names a path or a password."""

import base64
import re
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from agent_app.transfer.fetching import trusted_host
from amaya_site import public_http
from amaya_site.errors import AmayaError
from amaya_site.public_http import Fetched, FetchError

NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "s": "http://calendarserver.org/ns/"}
_DECLARATIONS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
UNKNOWN_ETAG = '"unknown"'  # Matches nothing, so the resource is read before it is written again.
_MAX_BYTES = 40 * 1024**2
_SECONDS = 60
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # One in a title must not spoil the whole answer.
_MISSING = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class WrongPassword(FetchError):
    pass


class Moved(FetchError):
    """A redirect led to another server, which was not given the password."""

    def __init__(self, url: str) -> None:
        super().__init__(_("The calendar has moved to another server. Add it again with its new address."))
        self.url = url


class Outdated(AmayaError):
    """Someone else has written the resource since it was read."""


class Refused(AmayaError):
    """The server will not take this one write, but may take others."""


@dataclass(frozen=True)
class Found:
    """One resource in an answer, with the properties that the server could give."""

    url: str
    properties: Element

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.url).path)

    def has(self, name: str) -> bool:
        return self.properties.find(name, NAMESPACES) is not None

    def text(self, name: str) -> str:
        return self.properties.findtext(name, "", NAMESPACES).strip()


@dataclass(frozen=True)
class Server:
    url: str
    username: str
    password: str = field(repr=False)
    named_host: str

    def find(self, *names: str, depth: int, url: str = "") -> list[Found]:
        body = f"<d:propfind {_DECLARATIONS}><d:prop>{''.join(f'<{name}/>' for name in names)}</d:prop></d:propfind>"
        return _resources(self._request("PROPFIND", url or self.url, body, {"Depth": str(depth)}))

    def version(self) -> str:
        """Changes with anything in the collection. Empty if the server has no such thing."""
        return "".join(one.text("s:getctag") for one in self.find("s:getctag", depth=0))

    def etags(self) -> dict[str, str]:
        """By path."""
        found = self.find("d:getetag", "d:resourcetype", depth=1)
        files = (one for one in found if not (one.has("d:resourcetype/d:collection") or one.path.endswith("/")))
        return {one.path: one.text("d:getetag") for one in files if one.text("d:getetag")}

    def read(self, paths: list[str]) -> list[Found]:
        wanted = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
        links = "".join(f"<d:href>{quote(path, safe='/@')}</d:href>" for path in paths)
        body = f"<c:calendar-multiget {_DECLARATIONS}>{wanted}{links}</c:calendar-multiget>"
        found = _resources(self._request("REPORT", self.url, body, {"Depth": "1"}))
        return [one for one in found if one.path in paths and one.text("c:calendar-data") and one.text("d:getetag")]

    def lacks(self, path: str) -> bool:
        return self._request("GET", self._address(path), "", {}).status in _MISSING

    def write(self, path: str, text: str, *, etag: str) -> str:
        """With no `etag` it must be new. Returns the new one, unless the server rewrote the text and withholds it."""
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
        return _accepted(self._request("PUT", self._address(path), text, headers)).headers.get("ETag") or UNKNOWN_ETAG

    def delete(self, path: str, *, etag: str) -> None:
        answer = self._request("DELETE", self._address(path), "", {"If-Match": etag})
        if answer.status not in _MISSING:
            _accepted(answer)

    def path_for(self, name: str) -> str:
        return f"{unquote(urlsplit(self.url).path).rstrip('/')}/{name}.ics"

    def _address(self, path: str) -> str:
        return urlsplit(self.url)._replace(path=quote(path, safe="/@"), query="").geturl()

    def _request(self, method: str, url: str, body: str, headers: dict[str, str]) -> Fetched:
        login = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        answer = public_http.fetch(
            url,
            method=method,
            content=body.encode() or None,
            headers={"Authorization": f"Basic {login}", "Content-Type": "application/xml; charset=utf-8", **headers},
            max_bytes=_MAX_BYTES,
            seconds=_SECONDS,
            trusted_host=trusted_host(self.named_host),
        )
        if answer.status == HTTPStatus.UNAUTHORIZED:
            if urlsplit(answer.url).hostname != urlsplit(url).hostname:
                raise Moved(answer.url)
            raise WrongPassword(_("The server refused the user name or password. It may need an app password."))
        return answer


def _status_text(answer: Fetched) -> str:
    return _("The calendar's server answered with HTTP %(status)d.") % {"status": answer.status}


def _accepted(answer: Fetched) -> Fetched:
    if answer.status == HTTPStatus.PRECONDITION_FAILED:
        raise Outdated(_status_text(answer))
    if answer.status > HTTPStatus.INTERNAL_SERVER_ERROR or answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        raise FetchError(_status_text(answer))
    if answer.status >= HTTPStatus.MULTIPLE_CHOICES:
        raise Refused(_status_text(answer))
    return answer


def _resources(answer: Fetched) -> list[Found]:
    if answer.status != HTTPStatus.MULTI_STATUS:
        raise FetchError(_status_text(answer))
    try:
        responses = ElementTree.fromstring(_NOT_XML.sub(b"", answer.content)).iterfind("d:response", NAMESPACES)
        return [_found(response, answer.url) for response in responses]
    except (ElementTree.ParseError, ValueError, LookupError):
        raise FetchError(_("The server's answer was cut short, or is not CalDAV.")) from None


def _found(response: Element, base: str) -> Found:
    properties = Element("properties")
    for group in response.iterfind("d:propstat", NAMESPACES):
        if " 200" in group.findtext("d:status", "", NAMESPACES):
            properties.extend(group.findall("d:prop/*", NAMESPACES))
    return Found(urljoin(base, response.findtext("d:href", "", NAMESPACES).strip()), properties)
