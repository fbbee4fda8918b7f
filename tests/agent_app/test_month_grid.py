import io

import pytest
from django.utils import timezone
from PIL import Image

from schedule_app.routines.grid import grid_text, month_grid
from tests.tasks_app.helpers import local


@pytest.fixture
def pills(clock, tool):
    times = ["2031-03-03T12:00", "2031-03-03T20:00"]
    task_id = tool("create_task", title="Pills", remind_at=times, recurrence_rule="FREQ=DAILY")["task_id"]
    clock.move_to(local("2031-03-05 13:00"))
    for at, outcome in {"03T12": "done", "03T20": "done", "04T12": "skipped", "05T12": "done"}.items():
        tool("set_outcome", task_id=task_id, occurrence=f"2031-03-{at}:00", outcome=outcome)
    return task_id


def test_the_text_form(pills):
    lines = grid_text(month_grid(timezone.localdate(), now=timezone.now())).splitlines()
    assert lines[:3] == ["Mon  Tue  Wed  Thu  Fri  Sat  Sun", " " * 26 + "1    2", " 3✓2  4✗–  5✓○  6    7    8    9"]
    assert lines[-1] == "✓ Done 3  ✗ Missed 1  – Skipped 1  = Paused 0  ○ Open 1"


def test_history_adds_a_picture_or_text_if_there_is_no_font(phone, pills, settings):
    _listed, grid = phone.say("/history pills")
    assert grid.text.startswith("March 2031 · Pills")
    assert "<pre>" in grid.html or Image.open(io.BytesIO(grid.file.data)).width > 1000
    settings.FONT_PATH = "no such font"
    [earlier] = phone.press(grid, "February")
    assert "<pre>Mon  Tue" in earlier.html
