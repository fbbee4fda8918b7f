"""The one way in which a project changes its status, for the user's actions and the engine alike."""

from datetime import datetime
from typing import Any

from agent_app.projects import chat
from agent_app.projects.models import Project, Status
from agent_app.projects.selectors import JOB
from agent_app.projects.tree import Tree
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake


def project_move(project: Project, status: Status, *, event: str, now: datetime, **changes: Any) -> None:
    """Call it in a transaction. Only a running project has a next step, so no other can keep a worker awake."""
    next_step_at = now if status == Status.RUNNING else None
    cleared = {"hold": "", "reason": "", "setbacks": 0}
    project.store(status=status, next_step_at_utc=next_step_at, updated_at_utc=now, **cleared | changes)
    event_record(f"project_{event}", at=now, subject_id=project.pk)
    chat.progress_show(Tree(project))
    wake(JOB)
