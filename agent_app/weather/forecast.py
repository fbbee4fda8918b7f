"""The forecast for a place. A value that the service left out stays None, and is never filled in."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.weather.client import fetch, forecast_url
from agent_app.weather.places import Place, coordinates

KEEP = timedelta(minutes=30)
MOST_DAYS = 16
SOURCE = "Open-Meteo.com"  # Its licence asks for credit.

_DAILY = ("weather_code", "temperature_2m_min", "temperature_2m_max", "precipitation_probability_max")
_SKY_BY_WMO_CODES = {
    (0,): gettext_lazy("clear sky"),
    (1,): gettext_lazy("mostly clear"),
    (2,): gettext_lazy("partly cloudy"),
    (3,): gettext_lazy("overcast"),
    (45, 48): gettext_lazy("fog"),
    (51, 53, 55): gettext_lazy("drizzle"),
    (56, 57, 66, 67): gettext_lazy("freezing rain"),
    (61,): gettext_lazy("light rain"),
    (63,): gettext_lazy("rain"),
    (65,): gettext_lazy("heavy rain"),
    (71, 77): gettext_lazy("light snow"),
    (73,): gettext_lazy("snow"),
    (75,): gettext_lazy("heavy snow"),
    (80, 81, 82): gettext_lazy("showers"),
    (85, 86): gettext_lazy("snow showers"),
    (95,): gettext_lazy("thunderstorm"),
    (96,): gettext_lazy("severe thunderstorm"),  # Open-Meteo documents it as hail, but sets it for any strong storm.
    (99,): gettext_lazy("thunderstorm with hail"),
}


@dataclass(frozen=True)
class Conditions:
    sky: str | None
    celsius: float | None


@dataclass(frozen=True)
class DayForecast:
    day: date  # In the place's own time zone.
    sky: str | None  # The worst of the day.
    low_celsius: float | None
    high_celsius: float | None
    precipitation_percent: float | None


@dataclass(frozen=True)
class Forecast:
    place: str
    now: Conditions
    days: list[DayForecast]
    source: str = SOURCE


def forecast_for(place: Place, *, days: int) -> Forecast:
    """From today on. Raises `WeatherUnavailable`."""
    query = coordinates(place.latitude, place.longitude) | {
        "timezone": "auto",
        "forecast_days": 7 if days <= 7 else MOST_DAYS,  # One cached answer serves most questions.
        "current": "temperature_2m,weather_code",
        "daily": ",".join(_DAILY),
    }
    now, all_days = fetch(forecast_url(), query, read=_read, keep=KEEP)
    return Forecast(place.label, now, all_days[:days])


def day_text(forecast: DayForecast) -> str:
    parts = [forecast.sky]
    if forecast.low_celsius is not None and forecast.high_celsius is not None:
        parts.append(
            _("%(low)s to %(high)s °C") % {"low": round(forecast.low_celsius), "high": round(forecast.high_celsius)}
        )
    if forecast.precipitation_percent:
        parts.append(_("%(chance)s%% chance of precipitation") % {"chance": round(forecast.precipitation_percent)})
    return " · ".join(filter(None, parts))


def _read(answer: dict[str, Any]) -> tuple[Conditions, list[DayForecast]]:
    current, daily = answer.get("current") or {}, answer["daily"]
    columns = [daily.get(name) or [None] * len(daily["time"]) for name in _DAILY]
    days = [
        DayForecast(date.fromisoformat(day), _sky(code), _number(low), _number(high), _number(chance))
        for day, code, low, high, chance in zip(daily["time"], *columns, strict=True)
    ]
    if not any(map(day_text, days)):
        raise ValueError("no forecast")
    return Conditions(_sky(current.get("weather_code")), _number(current.get("temperature_2m"))), days


def _sky(code: int | None) -> str | None:
    return next((str(sky) for codes, sky in _SKY_BY_WMO_CODES.items() if code in codes), None)


def _number(value: Any) -> float | None:
    return None if value is None else float(value)
