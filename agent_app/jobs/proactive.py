"""The jobs that send briefings and keep their lists of misses current."""

from agent_app.actions.receipts import RECEIPT_SHOWN
from agent_app.models.conversation import TURN_FINISHED
from agent_app.proactive import JOB, redrawing
from agent_app.proactive.sending import check_slot, next_briefing, next_check, send_briefing
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.history import NEW_MISS

# Checking whether a briefing is due is local, so it runs in the reminders cluster, on one worker at most.
_LIMIT = Limit(JOB, 1)
register(Job(JOB, Queue.REMINDERS, next_check, check_slot, _LIMIT, woken_by=(TURN_FINISHED, NEW_MISS)))
register(Job("briefing", Queue.SLOW, next_briefing, send_briefing, Limit("briefing", 3), woken_by=(JOB,)))
_ANSWERS = (TURN_FINISHED, RECEIPT_SHOWN)
register(Job("miss_redraw", Queue.REMINDERS, redrawing.next_due, redrawing.redraw_recent, _LIMIT, woken_by=_ANSWERS))
