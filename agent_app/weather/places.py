"""From a place's name to its coordinates, and from coordinates to a time zone."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from agent_app.weather.client import fetch, forecast_url, search_url
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import has_chinese, one_line, shorten

KEEP = timedelta(days=30)
# A match this large is taken to be the place that was meant, and no other spelling is tried.
CITY_POPULATION = 100_000
_MOST_NAME_CHARS = 100
_CHINESE_ADDRESS = re.compile(r"(?P<region>.{2,}?)(?:省|自治区)(?P<name>.{2,})")
# For 北京 the search is reported to offer only villages, while its Latin name works. Its peers get the same help.
_LATIN_NAMES = {
    "北京": "Beijing",
    "上海": "Shanghai",
    "天津": "Tianjin",
    "重庆": "Chongqing",
    "香港": "Hong Kong",
    "澳门": "Macau",
}


@dataclass(frozen=True)
class Place:
    name: str
    latitude: float
    longitude: float
    regions: tuple[str, ...] = ()  # The province and the country, so that a wrong namesake is noticed.
    country_code: str = ""
    population: int = 0

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys((self.name, *self.regions)))


def place_find(text: str) -> Place:
    """The largest place of that name. A region may follow a comma: "Portland, Maine"."""
    name, region = _name_and_region(shorten(one_line(text), _MOST_NAME_CHARS))
    found: list[Place] = []
    for spelling in _spellings(name):
        found += _search(spelling, in_chinese=has_chinese(name))
        if any(place.population >= CITY_POPULATION and _lies_in(place, region) for place in found):
            break
    if not found:
        raise NotFound(_("I found no place called “%(name)s”. Try its name in English or pinyin.") % {"name": name})
    return max(found, key=lambda place: (_lies_in(place, region), place.population))


def has_home() -> bool:
    user = current_user()
    return bool(user.city) or None not in (user.latitude, user.longitude)


def home_place() -> Place:
    """The city that the user named, or else the location that they shared."""
    user = current_user()
    if user.city:
        return place_find(user.city)
    if user.latitude is None or user.longitude is None:
        raise InvalidInput(_("No home city is set. Say which city, and it can be saved in the settings."))
    return Place(_("your location"), user.latitude, user.longitude)


def zone_at(latitude: float, longitude: float) -> str:
    """The IANA time zone there. Raises `WeatherUnavailable`."""
    return fetch(forecast_url(), coordinates(latitude, longitude) | {"timezone": "auto"}, read=_read_zone, keep=KEEP)


def coordinates(latitude: float, longitude: float) -> dict[str, Any]:
    """To about a kilometre, which is enough for the weather and does not give away an address."""
    return {"latitude": round(latitude, 2), "longitude": round(longitude, 2)}


def _name_and_region(text: str) -> tuple[str, str]:
    if address := _CHINESE_ADDRESS.fullmatch(text):
        return address["name"], address["region"]
    name, *regions = (part.strip() for part in re.split("[,，]", text))
    return name, regions[0] if regions else ""


def _spellings(name: str) -> list[str]:
    """Two Chinese characters must match exactly, and a city may be listed with or without 市."""
    if not has_chinese(name):
        return [name]
    bare = name.removesuffix("市") if len(name) > 2 else name
    return list(dict.fromkeys(filter(None, (name, bare, f"{bare}市", _LATIN_NAMES.get(bare)))))


def _lies_in(place: Place, region: str) -> bool:
    wanted = region.casefold()
    return wanted == place.country_code.casefold() or any(
        name.casefold().startswith(wanted) for name in ("", *place.regions)
    )


def _search(name: str, *, in_chinese: bool) -> list[Place]:
    language = "zh" if in_chinese or translation.get_language().startswith("zh") else "en"
    return fetch(search_url(), {"name": name, "count": 10, "language": language}, read=_read_places, keep=KEEP)


def _read_places(answer: dict[str, Any]) -> list[Place]:
    """Empty fields are left out of the answer, `results` included."""
    return [
        Place(
            name=one_line(result["name"]),
            latitude=float(result["latitude"]),
            longitude=float(result["longitude"]),
            regions=tuple(one_line(result[key]) for key in ("admin1", "country") if result.get(key)),
            country_code=str(result.get("country_code", "")),
            population=int(result.get("population") or 0),
        )
        for result in answer.get("results", [])
    ]


def _read_zone(answer: dict[str, Any]) -> str:
    if zone := find_zone(answer["timezone"]):
        return zone
    raise ValueError("unknown time zone")
