"""The prompt section on trips."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from agent_app.context.registry import section
from agent_app.models import Trip
from amaya_site.prepared import prepared


@section("Trips, whose zone changes are scheduled", order=13)
def trips(now: datetime) -> list[str]:
    return [
        f"- {trip.zone} from {_local(trip.arrives_at_utc, trip.zone)}, "
        f"back {_local(trip.returns_at_utc, trip.home_zone)} [{trip.pk}]"
        for trip in _next_trips()
    ]


@prepared
def _next_trips() -> QuerySet[Trip]:
    return Trip.objects.all()[:3]


def _local(at: datetime | None, zone: str) -> str:
    return at.astimezone(ZoneInfo(zone)).isoformat(timespec="minutes") if at else "not set"
