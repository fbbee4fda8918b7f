from datetime import datetime

from agent_app.transfer import chat_files, snapshots, subscriptions
from agent_app.transfer.sync import calendars as synced
from amaya_site.jobs.registry import BULK, Job, Limit, Queue, register


# Every process loads this file, and most never import or sync anything.
def _work_on_parcels(now: datetime) -> None:
    from agent_app.transfer.chat import work_on_parcels

    work_on_parcels(now)


def _sync_next(now: datetime) -> None:
    from agent_app.transfer.sync.running import sync_next

    sync_next(now)


# Someone is waiting for an import, so it does not queue behind the bulk work.
register(Job(chat_files.JOB, Queue.SLOW, chat_files.next_due, _work_on_parcels, Limit("imports", workers=1)))
register(Job(subscriptions.JOB, Queue.SLOW, subscriptions.next_due, subscriptions.refresh_next, BULK))
register(Job(synced.JOB, Queue.SLOW, synced.next_due, _sync_next, Limit("sync", workers=2)))
register(Job("snapshot", Queue.SLOW, snapshots.next_due, snapshots.snapshot_if_due, BULK, shared=True))
