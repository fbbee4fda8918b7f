"""The badges for priorities and for the statuses of tasks."""

from amaya_site.console.display import Tone, badge
from tasks_app.models import Priority, TaskStatus

PRIORITY_TONES: dict[str, Tone] = {
    Priority.HIGH: "red",
    Priority.MEDIUM: "amber",
    Priority.LOW: "blue",
    Priority.NONE: "grey",
}
STATUS_TONES: dict[str, Tone] = {TaskStatus.TODO: "blue", TaskStatus.DONE: "green", TaskStatus.CANCELLED: "grey"}


def priority_badge(priority: str) -> str:
    return badge(Priority(priority).label, PRIORITY_TONES[priority])


def status_badge(status: str) -> str:
    return badge(TaskStatus(status).label, STATUS_TONES[status])
