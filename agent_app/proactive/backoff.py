"""How much of the user's attention Amaya may ask for: the daily cap, and backing off when ignored."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from agent_app.models import InboxEntry
from agent_app.proactive.active_hours import waking_day
from agent_app.proactive.kinds import Kind
from amaya_site.accounts.scope import current_user
from amaya_site.events.models import Event
from amaya_site.prepared import first, prepared

SENT = "proactive_sent"
DAILY_CAP = 3
LEAST_APART = timedelta(hours=1)
# The days between messages once so many in a row have met with silence. An hour less allows for a clock change.
DAYS_APART_WHEN_IGNORED = {3: 1, 5: 3, 7: 7}
MOST_IGNORED = 9
GONE_AFTER = timedelta(days=30)
MODEL_WITHIN, MODEL_MOST_IGNORED = timedelta(days=3), 3
# A question that is passed over this often in a row, by someone who is otherwise around, comes weekly.
MOST_PASSED_OVER, ANSWERED_WITHIN, PASSED_OVER_PAUSE = 3, timedelta(hours=2), timedelta(days=7)

_MAX_HISTORY = 30


@dataclass(frozen=True)
class SentBriefing:
    kind: str
    at: datetime
    about: list[str]  # The ids of the tasks and reminders that it asked about.
    was_extra: bool = False  # It went out only because of a new miss.


@prepared
def _heard_at(*, latest: bool) -> QuerySet[InboxEntry, datetime]:
    entries = InboxEntry.objects.order_by("-sent_at_utc" if latest else "sent_at_utc")
    return entries.values_list("sent_at_utc", flat=True)[:1]


@prepared
def _latest_sent() -> QuerySet[Event, tuple[Any, datetime]]:
    return Event.objects.filter(event_type=SENT).order_by("-at_utc").values_list("payload", "at_utc")[:_MAX_HISTORY]


@dataclass(frozen=True)
class Attention:
    first_heard: datetime | None
    last_heard: datetime | None
    said: list[SentBriefing]  # The newest first.

    @classmethod
    def read(cls) -> "Attention":
        said = [SentBriefing(one["kind"], at, one["about"], one.get("extra", False)) for one, at in _latest_sent()]
        return cls(first(_heard_at(latest=False)), first(_heard_at(latest=True)), said)

    @property
    def ignored(self) -> int:
        """How many have gone out since the user last wrote or tapped anything."""
        return sum(not self.last_heard or one.at > self.last_heard for one in self.said)

    def open_period(self, now: datetime) -> tuple[datetime, datetime] | None:
        """From when and until when Amaya may speak if the user stays silent. None once it has given up."""
        end = (self.last_heard or current_user().updated_at_utc) + GONE_AFTER
        if self.ignored >= MOST_IGNORED or now > end:
            return None
        days = max((days for count, days in DAYS_APART_WHEN_IGNORED.items() if self.ignored >= count), default=0)
        start = self.said[0].at + timedelta(days=days, hours=-1) if days else current_user().created_at_utc
        return start.replace(second=0, microsecond=0), end

    def deserves_the_model(self, now: datetime) -> bool:
        return bool(self.last_heard and now - self.last_heard < MODEL_WITHIN) and self.ignored < MODEL_MOST_IGNORED

    def has_room_for(self, kind: Kind, now: datetime) -> bool:
        """Each kind comes once a day. Beyond that, a time that the user chose is always kept."""
        today = [one for one in self.said if waking_day(one.at) == waking_day(now)]
        if any(one.kind == kind for one in today):
            return False
        if kind.chosen_time:
            return True
        kept_for_the_evening = kind != Kind.EVENING and not Kind.EVENING.is_off
        is_crowded = bool(today) and now - today[0].at < LEAST_APART
        return len(today) + kept_for_the_evening < DAILY_CAP and not is_crowded and not self._is_passed_over(kind, now)

    def has_room_for_a_miss(self, kind: Kind, at: datetime) -> bool:
        """Once a day a new miss overrides the other limits, since whoever misses doses does not answer either."""
        today = [one for one in self.said if waking_day(one.at) == waking_day(at)]
        return kind.raises_misses and not any(one.was_extra or one.kind == kind for one in today)

    def asked_about(self, kind: Kind, *, since: datetime) -> set[str]:
        return {subject for one in self.said if one.kind == kind and one.at > since for subject in one.about}

    def _is_passed_over(self, kind: Kind, now: datetime) -> bool:
        latest = [one.at for one in self.said if one.kind == kind][:MOST_PASSED_OVER]
        if not kind.asks_for_an_answer or len(latest) < MOST_PASSED_OVER or now - latest[0] >= PASSED_OVER_PAUSE:
            return False
        return not any(
            InboxEntry.objects.filter(sent_at_utc__range=(at, at + ANSWERED_WITHIN)).exists() for at in latest
        )
