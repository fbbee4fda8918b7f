"""Weather and web search. Amaya works without them, so trouble here is only a warning."""

from collections.abc import Iterator

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from agent_app.weather.client import forecast_url, search_url
from amaya_site.tls import tls_context

_TIMEOUT_SECONDS = 5


def check_lookups() -> Iterator[Finding]:
    yield _try(_("Weather"), "WEATHER_API_URL", f"{forecast_url()}?latitude=0&longitude=0&current=temperature_2m")
    yield _try(_("Place names"), "GEOCODING_API_URL", f"{search_url()}?name=Lisbon&count=1")
    if settings.SEARXNG_URL:
        fixes = {
            403: _("Add json to search.formats in SearXNG's settings.yml."),
            429: _("Set server.limiter to false in SearXNG's settings.yml: it allows four searches an hour."),
        }
        url = f"{settings.SEARXNG_URL}/search?q=tea&format=json"
        yield _try(_("Web search"), "SEARXNG_URL", url, fixes=fixes, follow_redirects=False)  # As a project asks.


def _try(
    subject: str, setting: str, url: str, *, fixes: dict[int, str] | None = None, follow_redirects: bool = True
) -> Finding:
    fix = _("Check %(setting)s and the network.") % {"setting": setting}
    try:
        response = httpx.get(url, timeout=_TIMEOUT_SECONDS, follow_redirects=follow_redirects, verify=tls_context())
        if not response.is_success:
            return Finding(
                "warn", subject, f"HTTP {response.status_code}", (fixes or {}).get(response.status_code, fix)
            )
        answer = response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return Finding("warn", subject, f"{type(error).__name__}: {error}", fix)
    if isinstance(answer, dict) and not answer.get("results") and (engines := answer.get("unresponsive_engines")):
        fix = _("SearXNG cannot reach its engines. Check its network, or enable others in its settings.yml.")
        return Finding("warn", subject, str(engines)[:200], fix)
    return Finding("ok", subject, _("It answers."))
