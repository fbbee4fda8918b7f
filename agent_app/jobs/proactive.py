from agent_app.actions.receipts import RECEIPT_SHOWN
from agent_app.models.conversation import TURN_FINISHED
from agent_app.proactive import JOB, redrawing, sending
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.history import NEW_MISS

# Looking needs no network, so it can use the cluster that is always up. It takes one worker at most from reminders.
_ONE = Limit(JOB, 1)
register(Job(JOB, Queue.REMINDERS, sending.next_look, sending.look, _ONE, woken_by=(TURN_FINISHED, NEW_MISS)))
register(Job("briefing", Queue.SLOW, sending.next_speech, sending.speak, Limit("briefing", 3), woken_by=(JOB,)))
_ANSWERS = (TURN_FINISHED, RECEIPT_SHOWN)
register(Job("miss_redraw", Queue.REMINDERS, redrawing.next_due, redrawing.redraw_recent, _ONE, woken_by=_ANSWERS))
