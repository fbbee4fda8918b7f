"""Open-Meteo's forecast and geocoding services, on loopback."""

from datetime import timedelta

from django.utils import timezone

from tests.support.http import LoopbackServer, Reply


def place(name, population, admin1, latitude=31.2, country="China"):
    fields = {"population": population, "admin1": admin1, "country": country}
    return {"name": name, "latitude": latitude, "longitude": 121.5} | {k: v for k, v in fields.items() if v}


class FakeWeather(LoopbackServer):
    """`places` holds the results for each name. A `fault` is given in place of every answer."""

    def __init__(self):
        super().__init__()
        self.places = {"Shanghai": [place("Shanghai", 22_000_000, "Shanghai")]}
        self.daily = {
            "weather_code": 61,
            "temperature_2m_min": 8.2,
            "temperature_2m_max": 14.6,
            "precipitation_probability_max": 80,
        }
        self.fault = None
        self.requests = []

    def respond(self, request):
        self.requests.append(request)
        if self.fault:
            return self.fault
        if request.path == "/v1/search":
            results = self.places.get(request.params["name"])
            return Reply(body={"results": results} if results else {"generationtime_ms": 0.1})
        if request.path != "/v1/forecast":
            return Reply(404, {"error": True, "reason": "Not Found"})
        days = [
            str(timezone.localdate() + timedelta(days=n)) for n in range(int(request.params.get("forecast_days", 7)))
        ]
        daily = {name: [value] * len(days) for name, value in self.daily.items()} | {"time": days}
        current = {"temperature_2m": 11.0, "weather_code": 3}
        return Reply(body={"timezone": "Asia/Shanghai", "current": current, "daily": daily})
