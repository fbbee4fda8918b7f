import pytest

from agent_app.weather.client import WeatherUnavailable
from agent_app.weather.forecast import _sky
from agent_app.weather.places import zone_at
from tests.support.http import DISCONNECT, Reply
from tests.support.weather import place

pytestmark = pytest.mark.usefixtures("clock", "weather")


def test_the_home_city_is_the_default(tool):
    tool("update_settings", city="Shanghai")
    forecast = tool("get_weather", days=1)
    assert (forecast["place"], forecast["now"]) == ("Shanghai, China", {"sky": "overcast", "celsius": 11.0})
    assert forecast["days"] == [
        {
            "day": "2031-03-03",
            "sky": "light rain",
            "low_celsius": 8.2,
            "high_celsius": 14.6,
            "precipitation_percent": 80,
        }
    ]


def test_with_no_city_it_asks_for_one(tool, weather):
    assert ("No home city" in tool.error("get_weather"), weather.requests) == (True, [])


def test_a_shared_location_serves_as_home_and_is_blurred(tool, user, weather):
    user.latitude, user.longitude = 0.0, 121.473701
    tool("get_weather")
    assert [weather.requests[0].params[name] for name in ("latitude", "longitude")] == ["0.0", "121.47"]


def test_an_unknown_place_is_refused(tool):
    assert "no place called “Atlantis”" in tool.error("get_weather", city="Atlantis")


def test_a_forecast_is_kept_for_half_an_hour_and_the_place_for_longer(tool, weather, clock):
    for seconds in (0, 1700, 200):
        clock.shift(seconds)
        tool("get_weather", city="Shanghai")
    assert [request.path for request in weather.requests] == ["/v1/search", "/v1/forecast", "/v1/forecast"]


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("北京", "北京市"),
        ("杭州", "杭州市, 浙江"),
        ("浙江省杭州市", "杭州市, 浙江"),
        ("朝阳", "朝阳, 辽宁"),
        ("吉林省朝阳", "朝阳, 吉林"),
    ],
)
def test_a_chinese_name_finds_the_city_and_not_a_village(tool, weather, asked, found):
    weather.places = {
        "北京": [place("北京", None, "重庆市")],
        "Beijing": [place("北京市", 19_000_000, "北京市")],
        "杭州市": [place("杭州市", 9_000_000, "浙江")],
        "朝阳": [place("朝阳", 70_000, "吉林"), place("朝阳", 400_000, "辽宁")],
    }
    assert tool("get_weather", city=asked)["place"] == f"{found}, China"
    assert weather.requests[0].params["language"] == "zh"


def test_a_region_picks_among_namesakes(tool, weather):
    weather.places["Portland"] = [
        place("Portland", size, state, country="US") for size, state in ((600_000, "Oregon"), (60_000, "Maine"))
    ]
    assert tool("get_weather", city="Portland, Maine")["place"] == "Portland, Maine, US"


@pytest.mark.parametrize(
    "fault",
    [
        Reply(500),
        Reply(429, {"error": True}),
        Reply(body="<html>"),
        Reply(body=[]),
        Reply(body={"daily": {"time": []}}),
        DISCONNECT,
    ],
)
def test_a_failure_gives_the_fallback_and_is_not_kept(tool, weather, clock, fault):
    tool("get_weather", city="Shanghai")
    clock.shift(3600)
    weather.fault = fault
    assert tool("get_weather", city="Shanghai")["available"] is False
    weather.fault = None
    assert len(tool("get_weather", city="Shanghai")["days"]) == 3


def test_a_missing_value_stays_missing(tool, weather):
    weather.daily |= {"weather_code": None, "precipitation_probability_max": None}
    day = tool("get_weather", city="Shanghai")["days"][0]
    assert (day["sky"], day["precipitation_percent"], day["high_celsius"]) == (None, None, 14.6)


@pytest.mark.parametrize(("forecast", "search"), [("/", "/"), ("/v1", "/v1/"), ("/v1/forecast", "/v1/search")])
def test_the_settings_may_hold_whole_addresses(tool, weather, settings, forecast, search):
    settings.WEATHER_API_URL, settings.GEOCODING_API_URL = weather.url + forecast, weather.url + search
    assert len(tool("get_weather", city="Shanghai", days=16)["days"]) == 16


def test_coordinates_give_a_time_zone_that_exists(user, weather):
    assert zone_at(31.2, 121.5) == "Asia/Shanghai"
    weather.fault = Reply(body={"timezone": "Mars/Olympus"})
    with pytest.raises(WeatherUnavailable):
        zone_at(1, 1)


def test_only_the_worst_storm_is_called_hail():
    assert [_sky(code) for code in (96, 99)] == ["severe thunderstorm", "thunderstorm with hail"]
