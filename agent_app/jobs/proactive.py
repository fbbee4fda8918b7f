from agent_app.conversation.turn import TURN_FINISHED
from agent_app.proactive import JOB, redrawing, speaking
from agent_app.receipts import RECEIPT_SHOWN
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.history import NEW_MISS

# Looking needs no network, so it can use the cluster that is always up. It takes one worker at most from reminders.
_ONE = Limit(JOB, 1)
register(Job(JOB, Queue.REMINDERS, speaking.next_look, speaking.look, _ONE, woken_by=(TURN_FINISHED, NEW_MISS)))
register(Job("briefing", Queue.SLOW, speaking.next_speech, speaking.speak, Limit("briefing", 3), woken_by=(JOB,)))
_ANSWERS = (TURN_FINISHED, RECEIPT_SHOWN)
register(Job("miss_redraw", Queue.REMINDERS, redrawing.next_due, redrawing.redraw_recent, _ONE, woken_by=_ANSWERS))
