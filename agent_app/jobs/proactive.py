from agent_app.conversation.turn import TURN_FINISHED
from agent_app.proactive import JOB, speaking
from amaya_site.jobs.registry import Job, Limit, Queue, register

# Looking needs no network, so it can use the cluster that is always up. It takes one worker at most from reminders.
register(Job(JOB, Queue.REMINDERS, speaking.next_look, speaking.look, Limit(JOB, 1), woken_by=(TURN_FINISHED,)))
register(Job("briefing", Queue.SLOW, speaking.next_speech, speaking.speak, Limit("briefing", 3), woken_by=(JOB,)))
