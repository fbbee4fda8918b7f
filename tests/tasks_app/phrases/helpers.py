"""Sentences and their readings, here and in the tests, are model-labelled."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tasks_app.phrases import read_time

SHANGHAI = ZoneInfo("Asia/Shanghai")
WEDNESDAY_MORNING = "2026-03-04 10:00"


def read(text, now=WEDNESDAY_MORNING, zone=SHANGHAI):
    return read_time(text, now=datetime.fromisoformat(now).replace(tzinfo=zone))


def shown(when):
    """As the tables write it, with no year in 2026 and no seconds on the minute."""
    if isinstance(when, datetime):
        return f"{when:%Y-%m-%d %H:%M:%S}".removeprefix("2026-").removesuffix(":00")
    return when and when.isoformat().removeprefix("2026-")


def table(names, rows):
    """Runs a test once for each line, whose cells are separated by bars."""
    cells = [[cell.strip() for cell in line.split("|")] for line in rows.strip().splitlines()]
    return pytest.mark.parametrize(names, [row if len(row) > 1 else row[0] for row in cells])
