"""Writes the accepted plan's blocks to a calendar. Amaya owns those entries, and touches no others there."""

from datetime import timedelta

from agent_app.transfer.sync.dav import UNKNOWN_ETAG
from agent_app.transfer.sync.deletions import remove
from agent_app.transfer.sync.pushing import new_item, send
from agent_app.transfer.sync.resources import Resource
from agent_app.transfer.sync.session import Round
from agent_app.transfer.writers.ical import write_one
from schedule_app.planning.selectors import plan_items

LOOKS_BACK = timedelta(days=7)


def write_plan(sync: Round, etags: dict[str, str] | None) -> bool:
    """`etags` is None if the calendar has not changed. Returns False if it must be listed again."""
    items = {item.subject_id: item for item in sync.calendar.items.all()}
    if etags is not None:
        for item in items.values():
            etag = etags.get(item.path, "")
            if etag and item.etag == UNKNOWN_ETAG:
                item.store(etag=etag)
            elif item.etag != etag:
                item.store(etag=etag, local={})  # It is written afresh.
    results = []
    for block in plan_items().filter(reminder_time_utc__gte=sync.now - LOOKS_BACK):
        item = items.pop(block.pk) if block.pk in items else new_item(sync, block.pk)
        if item.local != (parts := Resource(write_one(block, sync.now), sync.now).parts()):
            results.append(send(sync, item, parts, title=block.title))
    results += [remove(sync, item) for item in items.values()]
    return all(results)
