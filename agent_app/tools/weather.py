"""The tool that looks up the weather."""

from typing import Annotated

from pydantic import Field

from agent_app.toolkit.action import Action
from agent_app.toolkit.registry import Group, Retry, ToolUnavailable, tool
from agent_app.weather.client import WeatherUnavailable
from agent_app.weather.forecast import MOST_DAYS, Forecast, forecast_for
from agent_app.weather.places import home_place, place_find

NO_FORECAST = {"available": False, "note": "The weather service is unavailable. Say so, and do not guess a forecast."}


@tool(group=Group("weather", "forecasts"), retry=Retry(attempts=2, pause_seconds=0.2), fallback=NO_FORECAST)
def get_weather(action: Action, city: str = "", days: Annotated[int, Field(ge=1, le=MOST_DAYS)] = 3) -> Forecast:
    """Weather now and by day. The default city is home."""
    try:
        return forecast_for(place_find(city) if city.strip() else home_place(), days=days)
    except WeatherUnavailable as error:
        raise ToolUnavailable(str(error)) from error
