import pytest

from tests.support.weather import FakeWeather


@pytest.fixture
def weather(settings):
    with FakeWeather() as server:
        settings.WEATHER_API_URL = settings.GEOCODING_API_URL = server.url
        yield server
