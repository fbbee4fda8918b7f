"""The jobs that send briefings and keep their lists of misses current."""

from agent_app.actions.receipts import RECEIPT_SHOWN
from agent_app.models.conversation import TURN_FINISHED
from agent_app.proactive import JOB, redrawing, sending
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.history import NEW_MISS

# Checking whether a briefing is due is local, so it runs in the reminders cluster, on one worker at most.
_ONE_WORKER = Limit(JOB, 1)
register(
    Job(JOB, Queue.REMINDERS, sending.next_check, sending.check_slot, _ONE_WORKER, woken_by=(TURN_FINISHED, NEW_MISS))
)
register(
    Job("briefing", Queue.SLOW, sending.next_briefing, sending.send_briefing, Limit("briefing", 3), woken_by=(JOB,))
)
_ANSWERS = (TURN_FINISHED, RECEIPT_SHOWN)
register(
    Job("miss_redraw", Queue.REMINDERS, redrawing.next_due, redrawing.redraw_recent, _ONE_WORKER, woken_by=_ANSWERS)
)
