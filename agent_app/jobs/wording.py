from agent_app import wording
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.reminders.transitions import JOB as REMINDERS

register(Job("wording", Queue.SLOW, wording.next_due, wording.write_next, Limit("wording", 3), woken_by=(REMINDERS,)))
