from amaya_site.console.display import Tone, badge
from schedule_app.models import Answer, ScheduleItem
from schedule_app.states import Status

STATE_TONES: dict[str, Tone] = {
    Status.PENDING: "blue",
    Status.SENT: "violet",
    Status.ACKED: "green",
    Status.SNOOZED: "blue",
    Status.ESCALATED: "amber",
    Status.IGNORED: "grey",
    Status.CANCELLED: "grey",
    Status.FAILED: "red",
}


def state_badge(item: ScheduleItem) -> str:
    """An ignored item says what the answer was, if there was one."""
    state = Status(item.acknowledgment_status)
    label = Answer(item.answer).label if state == Status.IGNORED and item.answer else state.label
    return badge(label, STATE_TONES[state])
