from agent_app.transfer import chat, chat_files, snapshots, subscriptions
from amaya_site.jobs.registry import BULK, Job, Limit, Queue, register

# Someone is waiting for an import, so it does not queue behind the bulk work.
register(Job(chat_files.JOB, Queue.SLOW, chat_files.next_due, chat.work_on_parcels, Limit("imports", workers=1)))
register(Job(subscriptions.JOB, Queue.SLOW, subscriptions.next_due, subscriptions.refresh_next, BULK))
register(Job("snapshot", Queue.SLOW, snapshots.next_due, snapshots.snapshot_if_due, BULK, shared=True))
