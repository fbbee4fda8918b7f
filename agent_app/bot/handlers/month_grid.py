"""The month grid that goes with /history: a picture, or text where one cannot be drawn or shown."""

from datetime import date, datetime

from django.utils import timezone
from django.utils.formats import date_format

from agent_app.bot.registry import Request, button
from agent_app.transfer.chat_files import parcel_create
from agent_app.transfer.models import Parcel
from amaya_site.times import DAY
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.models import Channel
from schedule_app.planning.messages import short
from schedule_app.routines.grid import Grid, grid_text, month_grid, routines
from tasks_app.models import Task
from tasks_app.selectors import task_get


def grid_if_any(day: date, *, now: datetime, task: Task | None = None) -> Outgoing | None:
    """None if the task is no routine, or the month is empty."""
    is_wanted = task is None or routines().filter(pk=task.pk).exists()
    if is_wanted and (grid := month_grid(day, now=now, task=task)).totals:
        return _message(grid, task, now)
    return None


@button("grid", atomic=False)
def other_month(request: Request, task_id: str, day: str) -> None:
    task = task_get(task_id) if task_id else None
    request.show(_message(month_grid(date.fromisoformat(day), now=request.now, task=task), task, request.now))


def _message(grid: Grid, task: Task | None, now: datetime) -> Outgoing:
    months = {"◀ {}": grid.month - DAY, "{} ▶": (grid.month + 31 * DAY).replace(day=1)}
    buttons = [
        Button(label.format(date_format(day, "YEAR_MONTH_FORMAT")), f"grid:{task.pk if task else ''}:{day}")
        for label, day in months.items()
        if day <= timezone.localdate(now)
    ]
    heading = bold(f"{grid.month_name} · {short(grid.title)}")
    if outbox.reply_channel() == Channel.TELEGRAM:
        from schedule_app.routines.picture import grid_picture

        if png := grid_picture(grid):
            parcel = parcel_create(content=png, name="month.png", state=Parcel.State.OUTGOING, now=now)
            return Outgoing(heading, [buttons], file=parcel.file, file_name=parcel.name, as_photo=True)
    return Outgoing(f"{heading}\n<pre>{escape(grid_text(grid))}</pre>", [buttons])
