"""Lives through days beside a phone, and reads what came of them."""

from django.utils import timezone

from schedule_app.models import Channel, Delivery
from tests.tasks_app.helpers import local, text


def until(phone, when):
    return phone.wait(seconds=(local(when) - timezone.now()).total_seconds())


def heard(phone, when):
    """Lets time pass, and returns the rings that began on the way."""
    before = set(Delivery.objects.exclude(sent_at_utc=None).values_list("pk", flat=True))
    until(phone, when)
    sent = Delivery.objects.filter(step=0, channel=Channel.TELEGRAM, state="sent").exclude(pk__in=before)
    return [f"{text(one.sent_at_utc)} {one.item.title}" for one in sent.order_by("sent_at_utc", "pk")]


def outcomes(tool, **span):
    found = tool("get_history", **span)["occurrences"]
    return [f"{one['at'][5:16].replace('T', ' ')} {one['title']} {one['outcome']}" for one in found]
