from datetime import datetime

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from amaya_site.errors import NotFound
from amaya_site.prepared import prepared
from schedule_app.models import CHATS, Channel, Delivery, ScheduleItem
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.models import PRIORITY_RANK
from tasks_app.pauses import pause_at


def urgency(item: ScheduleItem) -> tuple[int, datetime, str]:
    """A sort key. Sorting the few rows here is far cheaper than having the ORM build a CASE for every send."""
    return PRIORITY_RANK[item.priority], item.due_at, item.pk


def is_paused(item: ScheduleItem, now: datetime) -> bool:
    return bool(item.is_ring and item.task and pause_at(item.task, now))


def reminder_get(schedule_item_id: str) -> ScheduleItem:
    if item := ScheduleItem.objects.filter(pk=schedule_item_id.strip().upper()).first():
        return item
    raise NotFound(_("There is no reminder with the id %(id)s.") % {"id": schedule_item_id})


def _in_due_order(items: QuerySet[ScheduleItem]) -> QuerySet[ScheduleItem]:
    return items.order_by(Coalesce("snoozed_until_utc", "reminder_time_utc"), "pk")


def reminders_open() -> QuerySet[ScheduleItem]:
    return _in_due_order(ScheduleItem.objects.filter(acknowledgment_status__in=OPEN))


def reminders_awaiting_answer() -> QuerySet[ScheduleItem]:
    """The most recently sent first."""
    return ScheduleItem.objects.filter(acknowledgment_status__in=AWAITING_ANSWER).order_by("-last_reminded_at_utc")


def reminders_between(start: datetime, end: datetime) -> QuerySet[ScheduleItem]:
    """Everything but the cancelled, with a snoozed reminder at the time when it returns."""
    # Not written as IS NULL, for which SQLite would go by that column's index, through all history.
    is_unsnoozed: Exact[datetime] = Exact(Coalesce("snoozed_until_utc", "reminder_time_utc"), F("reminder_time_utc"))
    as_set = Q(is_unsnoozed, reminder_time_utc__gte=start, reminder_time_utc__lt=end)
    as_snoozed = Q(snoozed_until_utc__gte=start, snoozed_until_utc__lt=end)
    items = ScheduleItem.objects.filter(as_set | as_snoozed).exclude(acknowledgment_status=Status.CANCELLED)
    return _in_due_order(items.exclude(answer="snooze"))  # Such an item has a successor at that time.


def reminders_in_trouble() -> QuerySet[ScheduleItem]:
    """Those that no channel could carry, and those whose first send keeps failing."""
    struggling = Delivery.objects.filter(state=Delivery.State.PENDING).exclude(last_error="").values("item")
    failing = Q(acknowledgment_status=Status.PENDING, pk__in=struggling)
    return _in_due_order(ScheduleItem.objects.filter(Q(acknowledgment_status=Status.FAILED) | failing))


def bundle_deliveries(bundle_id: str) -> list[Delivery]:
    """What one message carried: one delivery, or all those of a digest."""
    deliveries = list(_deliveries_in(bundle_id)) if bundle_id else []
    for delivery in deliveries:
        delivery.bundle_id = bundle_id  # One that went out alone may have been tried again in a digest.
    return sorted(deliveries, key=lambda delivery: urgency(delivery.item))


@prepared
def _deliveries_in(bundle_id: str) -> QuerySet[Delivery]:
    return Delivery.objects.filter(Q(bundle_id=bundle_id) | Q(pk=bundle_id)).select_related("item")


def message_deliveries(message_id: int) -> list[Delivery]:
    return list(Delivery.objects.filter(channel=Channel.TELEGRAM, message_id=message_id).select_related("item"))


def last_shown_delivery(*, before: datetime | None = None) -> Delivery | None:
    shown = Delivery.objects.filter(sent_at_utc__isnull=False, channel__in=CHATS)
    shown = shown.filter(sent_at_utc__lte=before) if before else shown
    return shown.order_by("-sent_at_utc", "-pk").first()
