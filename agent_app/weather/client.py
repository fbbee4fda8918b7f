"""Calls Open-Meteo, and keeps its answers for a while in the user's folder, where every process finds them."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.accounts.databases import CACHE_FOLDER
from amaya_site.accounts.scope import current_user
from amaya_site.errors import AmayaError
from amaya_site.files import write_atomically
from amaya_site.tls import tls_context

T = TypeVar("T")

TIMEOUT_SECONDS = 5
_MOST_CACHED = 50
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class WeatherUnavailable(AmayaError):
    """The service did not answer, or answered with something else than was asked for."""


def forecast_url() -> str:
    return _endpoint(settings.WEATHER_API_URL, "forecast")


def search_url() -> str:
    return _endpoint(settings.GEOCODING_API_URL, "search")


def fetch(url: str, query: dict[str, Any], *, read: Callable[[Any], T], keep: timedelta) -> T:
    """What `read` makes of the answer. Only an answer that it could read is kept."""
    name = hashlib.sha256(json.dumps([url, query]).encode()).hexdigest()[:32]
    path, now = current_user().folder / CACHE_FOLDER / "weather" / f"{name}.json", timezone.now().timestamp()
    with suppress(OSError, *_MALFORMED):
        cached = json.loads(path.read_bytes())
        if 0 <= now - cached["at"] < keep.total_seconds():
            return read(cached["answer"])
    try:
        answer = _get(url, query)
        result = read(answer)
    except _MALFORMED:
        raise WeatherUnavailable(_("The weather service sent an answer that I cannot read.")) from None
    with suppress(OSError):  # A full disk costs the cache, not the forecast.
        write_atomically(path, json.dumps({"at": now, "answer": answer}).encode(), durable=False)
        _drop_oldest(path.parent)
    return result


def _endpoint(root: str, name: str) -> str:
    """The setting is the service's root, but the whole address is what people tend to paste."""
    return f"{root.rstrip('/').removesuffix(f'/{name}').removesuffix('/v1')}/v1/{name}"


def _get(url: str, query: dict[str, Any]) -> Any:
    import httpx

    try:
        response = httpx.get(url, params=query, timeout=TIMEOUT_SECONDS, follow_redirects=True, verify=tls_context())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = type(error).__name__
    else:
        if response.is_success:
            return response.json()
        cause = f"HTTP {response.status_code}"
    raise WeatherUnavailable(_("The weather service did not answer (%(cause)s).") % {"cause": cause})


def _drop_oldest(folder: Path) -> None:
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-_MOST_CACHED]:
        path.unlink()
