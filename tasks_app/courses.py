"""What a dose is within its course: how much a taper calls for, and whether it is the last."""

import re
from collections.abc import Sequence
from datetime import timedelta

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import one_line, shorten
from amaya_site.times import from_key, wall_clock
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence
from tasks_app.series import occurrence_keys

MAX_COURSE_DAYS = 366
_STEP = re.compile(r"(?P<dose>.{1,60}?)\s*(?:for|[x×*]|吃|服|用)\s*(?P<days>\d{1,4})\s*(?:days?|d|天)?", re.IGNORECASE)


def read_taper(text: str) -> list[tuple[str, int]]:
    """Each step's dose and days, from "40 mg x 3; 20 mg x 3"."""
    steps = []
    for part in filter(None, map(str.strip, re.split("[;；]", one_line(text)))):
        if not (found := _STEP.fullmatch(part)) or not int(found["days"]):
            problem = _("“%(step)s” is not a step of a taper. Give each dose and its days: 40 mg x 3; 20 mg x 3.")
            raise InvalidInput(problem % {"step": shorten(part, 60)})
        steps.append((found["dose"], int(found["days"])))
    return steps


def taper_text(steps: Sequence[dict]) -> str:
    """As `read_taper` reads it."""
    return "; ".join(f"{step['dose']} × {step['days']}" for step in steps)


def dose_of(occurrence: Occurrence) -> str:
    """What the taper calls for, in the user's own words. Empty if there is no taper."""
    return dose_at(occurrence.task, occurrence.key)


def dose_at(task: Task, key: str) -> str:
    """As `dose_of`, from an occurrence's key."""
    return next((step["dose"] for step in task.taper if "" < key <= step["until"]), "")


def is_last_dose(occurrence: Occurrence) -> bool:
    task = occurrence.task
    if not (task.is_medicine and task.keeps_to_calendar and task.series_over_at_utc and occurrence.key):
        return False
    return not any(occurrence_keys(task, since=wall_clock(from_key(occurrence.key), task.zone) + timedelta(seconds=1)))


def last_dose_key(task: Task) -> str:
    """Empty unless it is a course with an end."""
    end = task.recurrence_end_at_utc or task.series_over_at_utc
    if not (task.is_medicine and task.keeps_to_calendar and end) or task.is_dense:
        return ""
    return max(occurrence_keys(task, since=end - timedelta(days=40)), default="")
