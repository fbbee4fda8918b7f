"""Downloads a subscribed calendar. No message names the address, which is usually the calendar's password."""

from http import HTTPStatus
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from agent_app.transfer.importing import MAX_BYTES
from amaya_site import public_http
from amaya_site.accounts.scope import current_user
from amaya_site.public_http import FetchError

TIMEOUT_SECONDS = 60
# Microsoft 365 answers 500 unless the name begins as a browser's does.
_HEADERS = {"Accept": "text/calendar, */*;q=0.5", "User-Agent": "Mozilla/5.0 (compatible; Amaya)"}


def trusted_host(named: str | None) -> str:
    """Only the owner may name a server at home, and a server elsewhere must not point Amaya at one."""
    return named if named and current_user().is_owner else ""


def fetch(url: str) -> bytes:
    home = trusted_host(urlsplit(url).hostname)
    answer = public_http.fetch(url, max_bytes=MAX_BYTES, seconds=TIMEOUT_SECONDS, headers=_HEADERS, trusted_host=home)
    if answer.status != HTTPStatus.OK:
        raise FetchError(_("The calendar's server answered with HTTP %(status)d.") % {"status": answer.status})
    return answer.content
