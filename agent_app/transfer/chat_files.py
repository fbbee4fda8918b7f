"""Keeps the files that pass through the chat (a `Parcel` row each), and throws them away afterwards."""

from datetime import datetime, timedelta
from pathlib import Path

from agent_app.transfer.models import Parcel
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import current_user, on_user_commit, user_transaction
from amaya_site.files import write_atomically
from amaya_site.jobs.wakeups import wake
from amaya_site.text import one_line, shorten

JOB = "parcels"
KEPT_FOR = timedelta(days=2)  # Longer than the outbox keeps trying to send one.
_LIFETIMES = {
    Parcel.State.OFFERED: KEPT_FOR,
    Parcel.State.OUTGOING: KEPT_FOR,
    Parcel.State.UNDOABLE: timedelta(days=60),  # As long as its receipt.
}


def parcel_create(*, content: bytes, name: str, state: Parcel.State, now: datetime, parcel_id: str = "") -> Parcel:
    parcel = Parcel(pk=parcel_id or new_id(), name=shorten(one_line(name), 255), state=state, created_at_utc=now)
    write_atomically(parcel_path(parcel), content)
    parcel.save()
    wake(JOB)
    return parcel


def parcel_path(parcel: Parcel) -> Path:
    return current_user().folder / parcel.file


@user_transaction
def parcel_discard(parcel: Parcel) -> None:
    path = parcel_path(parcel)
    Parcel.objects.filter(pk=parcel.pk).delete()
    on_user_commit(lambda: path.unlink(missing_ok=True))


def waiting_parcel() -> Parcel | None:
    return Parcel.objects.exclude(state__in=_LIFETIMES).order_by("created_at_utc").first()


def next_due(now: datetime) -> datetime | None:
    if waiting := waiting_parcel():
        return min(waiting.created_at_utc, now)
    return min(map(_expiry, Parcel.objects.filter(state__in=_LIFETIMES)), default=None)


def parcels_expire(*, now: datetime) -> None:
    for parcel in Parcel.objects.filter(state__in=_LIFETIMES):
        if _expiry(parcel) <= now:
            parcel_discard(parcel)


def _expiry(parcel: Parcel) -> datetime:
    return parcel.created_at_utc + _LIFETIMES[Parcel.State(parcel.state)]
