"""Weather and web search. Amaya works without them, so trouble here is only a warning."""

import ssl
from collections.abc import Iterator
from functools import cache

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding

_TIMEOUT_SECONDS = 5


def check_lookups() -> Iterator[Finding]:
    yield _try(_("Weather"), "WEATHER_API_URL", "/v1/forecast?latitude=0&longitude=0&current=temperature_2m")
    yield _try(_("Place names"), "GEOCODING_API_URL", "/v1/search?name=Lisbon&count=1")
    if settings.SEARXNG_URL:
        forbidden = _("Add json to search.formats in SearXNG's settings.yml.")
        yield _try(_("Web search"), "SEARXNG_URL", "/search?q=tea&format=json", fix_if_forbidden=forbidden)


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes longer than a look-up does."""
    return httpx.create_ssl_context()


def _try(subject: str, setting: str, path: str, *, fix_if_forbidden: str = "") -> Finding:
    fix = _("Check %(setting)s and the network.") % {"setting": setting}
    try:
        url = getattr(settings, setting) + path
        response = httpx.get(url, timeout=_TIMEOUT_SECONDS, follow_redirects=True, verify=_certificates())
        if response.is_error:
            special = fix_if_forbidden if response.status_code == httpx.codes.FORBIDDEN else ""
            return Finding("warn", subject, f"HTTP {response.status_code}", special or fix)
        response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return Finding("warn", subject, f"{type(error).__name__}: {error}", fix)
    return Finding("ok", subject, _("It answers."))
