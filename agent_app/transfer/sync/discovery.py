"""Finds an account's calendars, from the address of one of them, of the account, or of the server (RFC 6764)."""

from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from django.utils.translation import gettext as _

from agent_app.transfer.sync.dav import NAMESPACES, Found, Moved, Server, WrongPassword
from amaya_site.errors import InvalidInput
from amaya_site.public_http import FetchError
from amaya_site.text import one_line, shorten
from tasks_app.models import MAX_NAME_CHARS

_KINDS = "c:supported-calendar-component-set"
_POINTERS = ("c:calendar-home-set", "d:current-user-principal")
_ASKED = ("d:resourcetype", "d:displayname", _KINDS, *_POINTERS)
_IS_CALENDAR = "d:resourcetype/c:calendar"


@dataclass(frozen=True)
class Collection:
    url: str
    name: str
    kinds: list[str]


def discover(server: Server) -> list[Collection]:
    try:
        collections = _search(server, server.url)
    except WrongPassword:
        raise
    except FetchError:
        if urlsplit(server.url).path.strip("/"):  # A mistyped calendar must not stand for the whole account.
            raise
        collections = _search(server, urljoin(server.url, "/.well-known/caldav"))
    if not collections:
        raise InvalidInput(_("No calendar was found at that address."))
    return collections


def _search(server: Server, url: str) -> list[Collection]:
    for _step in ("redirect", "server", "principal", "home"):
        try:
            found = server.find(*_ASKED, depth=0, url=url)
        except Moved as moved:
            if not _may_get_password(server, moved.url):
                raise
            url = moved.url
            continue
        if any(one.has(_IS_CALENDAR) for one in found):
            return _collections(server, found)
        links = (urljoin(one.url, link) for one in found for name in _POINTERS if (link := one.text(f"{name}/d:href")))
        onward = next(links, url)
        if onward == url or not _may_get_password(server, onward):
            break
        url = onward
    return _collections(server, server.find(*_ASKED, depth=1, url=url))


def _may_get_password(server: Server, url: str) -> bool:
    """Large providers keep each account on another host, which is followed only over TLS."""
    return urlsplit(url).scheme == "https" or urlsplit(url)[:2] == urlsplit(server.url)[:2]


def _collections(server: Server, found: list[Found]) -> list[Collection]:
    collections = []
    for one in found:
        offered = [kind.get("name") for kind in one.properties.iterfind(f"{_KINDS}/c:comp", NAMESPACES)]
        kinds = [kind for kind in ("VEVENT", "VTODO") if kind in offered or not offered]
        if kinds and one.has(_IS_CALENDAR) and _may_get_password(server, one.url):
            name, path = one_line(one.text("d:displayname")), one.path.strip("/")
            if name in ("", path):  # Radicale calls a calendar that has no name by its path.
                name = one_line(path.rpartition("/")[2]) or "CalDAV"
            collections.append(Collection(one.url, shorten(name, MAX_NAME_CHARS), kinds))
    return collections
