import logging
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from amaya_site.accounts.scope import current_actor, current_user
from amaya_site.events.models import Bookmark, Event
from amaya_site.prepared import first, prepared

logger = logging.getLogger(__name__)


def event_record(event_type: str, *, at: datetime, subject_id: str = "", **payload: Any) -> Event:
    """Credits the event to the actor in scope: bot, scheduler, admin, operator or a project step."""
    logger.info("%s %s user=%s", event_type, subject_id, current_user().pk)
    return Event.objects.create(
        event_type=event_type, node=current_actor(), subject_id=subject_id, payload=payload, at_utc=at
    )


def bookmark_get(name: str) -> datetime | None:
    return first(_time_of_bookmark(name))


@prepared
def _time_of_bookmark(name: str) -> QuerySet[Bookmark, datetime]:
    return Bookmark.objects.filter(pk=name).values_list("at_utc", flat=True)


def bookmark_set(name: str, *, at: datetime) -> None:
    Bookmark(name=name, at_utc=at).save()
