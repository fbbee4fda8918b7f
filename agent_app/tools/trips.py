"""Tools that schedule changes of time zone."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.actions import trips
from agent_app.models import Trip
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import TaskMoment, doc
from agent_app.toolkit.registry import Group, tool
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import shorten

TRAVEL = Group("travel", "trips across time zones")


@dataclass(frozen=True)
class TripDetail:
    trip_id: str
    timezone: str
    home_timezone: str
    arrive_at: datetime
    return_at: datetime | None
    warnings: list[str]

    @classmethod
    def of(cls, trip: Trip) -> Self:
        warnings = trips.trip_warnings(trip) if Trip.objects.filter(pk=trip.pk).exists() else []
        return cls(trip.pk, trip.zone, trip.home_zone, trip.arrives_at_utc, trip.returns_at_utc, warnings)


@dataclass(frozen=True)
class Trips:
    trips: list[TripDetail]


@tool(writes=True, group=TRAVEL)
def schedule_trip(
    action: Action,
    timezone: Annotated[str, doc("IANA name of the destination")],
    arrive_at: Annotated[TaskMoment | None, doc("Local time there; default now")] = None,
    return_at: Annotated[TaskMoment | None, doc("Local time at home")] = None,
) -> TripDetail:
    """Change the time zone on arrival, and back on return. A bare date means noon. Call again to change the dates."""
    if not (zone := find_zone(timezone)):
        raise InvalidInput(_("“%(name)s” is not a time zone such as Asia/Shanghai.") % {"name": shorten(timezone, 60)})
    trip = trips.trip_schedule(action, ZoneInfo(zone), arrives=arrive_at, returns=return_at)
    return TripDetail.of(Trip.objects.filter(pk=trip.pk).first() or trip)


@tool(group=TRAVEL)
def list_trips(action: Action) -> Trips:
    """Trips ahead or under way."""
    return Trips([TripDetail.of(trip) for trip in Trip.objects.all()])


@tool(writes=True, group=TRAVEL)
def cancel_trip(action: Action, trip_id: str) -> Trips:
    """Call off the zone changes that a trip has still to make."""
    if not (trip := Trip.objects.filter(pk=trip_id).first()):
        raise NotFound("There is no such trip. See list_trips.")
    trips.trip_cancel(action, trip)
    return list_trips(action)
