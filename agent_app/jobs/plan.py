"""Repairs the accepted plan when something has disturbed it."""

from agent_app.actions.blocks import repair_quietly
from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app.planning import repair

# It calls no model, and one worker at most is spent on it, so reminders do not wait for it.
register(Job(repair.JOB, Queue.REMINDERS, repair.next_due, repair_quietly, limit=Limit("plan", workers=1)))
