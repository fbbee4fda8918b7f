from datetime import datetime, timedelta

from agent_app.context.registry import section
from agent_app.models import Receipt
from amaya_site.text import one_line, shorten
from schedule_app.channels.markup import plain_text

_RECENT = timedelta(hours=1)
_RECEIPTS_SEARCHED = 10


@section("Taken back with Undo, so no longer so", order=12)
def undone(now: datetime) -> list[str]:
    """A tap on Undo leaves no trace in the history, where the tool's result still says that all went well."""
    latest = Receipt.objects.order_by("-pk").values_list("html", "undone_at_utc")[:_RECEIPTS_SEARCHED]
    return [f"- {shorten(one_line(plain_text(html)), 100)}" for html, at in latest if at and now - at < _RECENT]
