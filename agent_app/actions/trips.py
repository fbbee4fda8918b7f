"""Trips: scheduling their changes of time zone, making them when the time comes, and the receipts for both."""

from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from agent_app.actions.dose_gaps import advice, dose_warnings
from agent_app.actions.receipts import receipt_issue, undo_step
from agent_app.actions.settings import settings_apply
from agent_app.actions.task_receipts import headline, titles_line, warning_lines
from agent_app.models import Trip
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.accounts.services import settings_update
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.jobs.wakeups import wake
from amaya_site.times import When, instant, local_day
from tasks_app.models import Task, TaskStatus
from tasks_app.occurrence_queries import ran_out_before
from tasks_app.services import tasks_follow_zone

JOB = "trips"
_ASSUMED_ARRIVAL = time(12)


@user_transaction
def trip_schedule(action: Action, zone: ZoneInfo, *, arrives: When | None, returns: When | None) -> Trip:
    """Times are on the clock of the place that is reached. It replaces a trip to the same zone that it overlaps."""
    now = action.now
    trip = Trip(zone=zone.key, arrives_at_utc=_arrival(arrives, zone, now) if arrives else now)
    others = list(Trip.objects.all())
    trip.home_zone = _home_zone(trip, others)
    trip.returns_at_utc = returns and _arrival(returns, ZoneInfo(trip.home_zone), now)
    if trip.returns_at_utc and trip.returns_at_utc <= trip.arrives_at_utc:
        raise InvalidInput(_("The return must come after the arrival."))
    replaced = [one for one in others if one.arrives_at_utc <= trip.ends_at and trip.arrives_at_utc <= one.ends_at]
    if clash := next((one for one in replaced if one.zone != trip.zone), None):
        raise Conflict(_("That overlaps your trip to %(zone)s. Cancel or shorten that first.") % {"zone": clash.zone})
    if trip.home_zone == trip.zone:
        raise InvalidInput(_("You will already be on %(zone)s time then.") % {"zone": trip.zone})
    if under_way := next((one for one in replaced if one.has_begun), None):
        trip.arrives_at_utc, trip.has_begun = under_way.arrives_at_utc, True
    data = {"made": trip.pk, "removed": _remove(replaced)}
    trip.save()
    heading = _("✈️ Trip changed:") if replaced else _("✈️ Trip scheduled:")
    text = headline(heading, trip.zone, *_change_lines(trip), *_what_moves(trip), *warning_lines(trip_warnings(trip)))
    receipt_issue(action, text, undo=restore_trips, undo_data=data, subject_id=trip.pk)
    trips_advance(action)
    return trip


@user_transaction
def trip_cancel(action: Action, trip: Trip) -> None:
    stays = _("Your time zone stays %(zone)s.") % {"zone": current_user().timezone}
    text, subject_id = headline(_("✈️ Trip cancelled:"), trip.zone, stays), trip.pk
    receipt_issue(action, text, undo=restore_trips, undo_data={"removed": _remove([trip])}, subject_id=subject_id)


@undo_step
def restore_trips(data: dict[str, Any], now: datetime) -> None:
    removed = [Trip(**fields) for fields in data["removed"]]
    if "made" in data:
        if not (trip := Trip.objects.filter(pk=data["made"]).first()):
            raise Conflict(_("That trip is over or has been changed since, so I left everything as it is."))
        if trip.has_begun and current_user().timezone == trip.zone and not any(one.has_begun for one in removed):
            settings_update(changes={"timezone": trip.home_zone}, now=now)
        trip.delete()
    for one in removed:
        if Trip.objects.filter(arrives_at_utc__lte=one.ends_at, returns_at_utc__gte=one.arrives_at_utc).exists():
            raise Conflict(_("Another trip has taken those days since, so I left everything as it is."))
        one.save()
    wake(JOB)


def next_change(now: datetime) -> datetime | None:
    return min((trip.next_change_at for trip in Trip.objects.all()), default=None)


@user_transaction
def trips_advance(action: Action) -> None:
    """Makes the changes that are due. After downtime only the last of them is made."""
    zone = ""
    for trip in Trip.objects.all():
        if trip.next_change_at <= action.now:
            is_back = trip.returns_at_utc and trip.returns_at_utc <= action.now
            zone = trip.home_zone if is_back else trip.zone
            if trip.ends_at <= action.now:
                trip.delete()
            else:
                trip.store(has_begun=True)
    if zone:
        settings_apply(action, {"timezone": zone}, heading=_("✈️ Your time zone has changed, as scheduled"))
        tasks_follow_zone(now=action.now)  # In case a run was cut short between the user's row and their tasks.
    wake(JOB)


def trip_warnings(trip: Trip) -> list[str]:
    away, home = ZoneInfo(trip.zone), ZoneInfo(trip.home_zone)
    lines = [] if trip.has_begun else dose_warnings(home, away, trip.arrives_at_utc)
    lines += dose_warnings(away, home, trip.returns_at_utc) if trip.returns_at_utc else []
    return [*lines, advice()] if lines else []


def _arrival(when: When, zone: ZoneInfo, now: datetime) -> datetime:
    if local_day(when, zone) < min(local_day(now, zone), local_day(now, current_user().zone)):
        raise InvalidInput(_("That time has already passed."))
    return max(instant(when if isinstance(when, datetime) else datetime.combine(when, _ASSUMED_ARRIVAL), zone), now)


def _home_zone(trip: Trip, others: list[Trip]) -> str:
    """The zone that the user will be in when they set out."""
    zone = current_user().timezone
    for other in others:
        if other.arrives_at_utc <= trip.arrives_at_utc:
            zone = other.home_zone if other.returns_at_utc or other.zone == trip.zone else other.zone
    return zone


def _remove(trips: list[Trip]) -> list[dict[str, Any]]:
    removed = [model_to_dict(trip) | {"trip_id": trip.pk} for trip in trips]
    Trip.objects.filter(pk__in=[trip.pk for trip in trips]).delete()
    return removed


def _change_lines(trip: Trip) -> list[str]:
    def line(sentence: str, zone: str, at: datetime) -> str:
        # Not as `when_text` writes it: "tomorrow" would leave open whose tomorrow is meant.
        return sentence % {"zone": zone, "when": f"{at.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"}

    there = line(_("To %(zone)s time at %(when)s, by the clock there"), trip.zone, trip.arrives_at_utc)
    if not trip.returns_at_utc:
        return [there, _("No change back is scheduled.")]
    return [there, line(_("Back to %(zone)s time at %(when)s"), trip.home_zone, trip.returns_at_utc)]


def _what_moves(trip: Trip) -> list[str]:
    tasks = Task.objects.filter(status=TaskStatus.TODO).order_by("pk")
    series = list(tasks.filter(series_start__gt="").exclude(ran_out_before(trip.arrives_at_utc)))
    during = (trip.arrives_at_utc, trip.returns_at_utc or datetime.max.replace(year=2999, tzinfo=ZoneInfo("UTC")))
    timed = Q(start_at_utc__range=during, start_date=None) | Q(due_at_utc__range=during, due_date=None)
    moving = [task for task in series if not task.is_zone_pinned]
    return [
        titles_line(_("Moves with you, at the same time on the clock:"), moving),
        titles_line(_("Stays pinned to its own zone:"), [task for task in series if task.is_zone_pinned]),
        titles_line(_("Stays at the same moment:"), list(tasks.filter(timed, series_start=""))),
        _("Work hours and whole days follow you. One-off reminders keep their moment."),
    ]
