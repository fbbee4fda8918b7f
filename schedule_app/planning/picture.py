"""Draws a week as a timeline. It imports Pillow, so import it only when there is a picture to draw."""

import io
import math
import re
from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _
from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from amaya_site.accounts.scope import current_user
from amaya_site.text import clock_text
from schedule_app.agenda import SEEN, AgendaEntry
from schedule_app.planning.fonts import drawable, font_for
from schedule_app.planning.messages import entry_time, is_block, short
from schedule_app.planning.week import Box, Column, wall_hours
from tasks_app.models import TaskKind, TaskStatus

# In pixels.
GUTTER, COLUMN, HOUR, HEADING, BANNER, LEGEND = 68, 192, 68, 60, 34, 60
FONT_SIZE, SMALL_FONT_SIZE, LINE, PADDING = 21, 17, 26, 6
MOST_BANNERS = 5

INK, FAINT_INK, RULE, PAPER, TODAY, NOW = "#1c2430", "#5f6b7a", "#dfe3e9", "#ffffff", "#f3f7ff", "#d92d20"
EVENT, BLOCK, DEADLINE, REMINDER, OVER = "#c3dafe", "#c4eed2", "#fecdca", "#fdeab0", "#e9ebef"

_WORD_OR_CHARACTER = re.compile(r"[!-\u052f]+ ?|. ?")  # Alphabets break between words, and Chinese anywhere.
Rectangle = tuple[float, float, float, float]


def week_picture(columns: Sequence[Column], *, now: datetime) -> bytes | None:
    """A PNG, or None when no font can draw the words in it."""
    titles = (short(entry.title) for column in columns for entry in column.entries)
    font = font_for("".join([*titles, *_legend(), *map(_heading, columns)]), size=FONT_SIZE)
    return _Picture(columns, font).draw(now) if font else None


class _Picture:
    def __init__(self, columns: Sequence[Column], font: FreeTypeFont) -> None:
        self.columns, self.font, self.small_font = columns, font, font.font_variant(size=SMALL_FONT_SIZE)
        user, boxes = current_user(), [box for column in columns for box in column.boxes]
        self.first_hour = min([user.day_start.hour, *(math.floor(box.top) for box in boxes)])
        self.last_hour = max([user.day_end.hour + bool(user.day_end.minute), *(math.ceil(box.bottom) for box in boxes)])
        self.grid_top = HEADING + BANNER * min(max(len(column.banners) for column in columns), MOST_BANNERS) + 14
        self.right, self.bottom = GUTTER + COLUMN * len(columns), round(self._y(self.last_hour))
        self.image = Image.new("RGB", (self.right + 12, self.bottom + LEGEND), PAPER)
        self.pen = ImageDraw.Draw(self.image)

    def draw(self, now: datetime) -> bytes:
        lefts = {column.day: GUTTER + COLUMN * position for position, column in enumerate(self.columns)}
        today = lefts.get(timezone.localdate(now))
        if today:
            self.pen.rectangle((today, 0, today + COLUMN, self.bottom), TODAY)
        self._grid()
        if today and self.first_hour <= wall_hours(now) <= self.last_hour:
            self.pen.line((today - 8, self._y(wall_hours(now)), today + COLUMN, self._y(wall_hours(now))), NOW, 3)
        for column in self.columns:
            self._column(column, lefts[column.day])
        self._legend()
        self.image.save(png := io.BytesIO(), "PNG")
        return png.getvalue()

    def _y(self, hours: float) -> float:
        return self.grid_top + HOUR * (hours - self.first_hour)

    def _grid(self) -> None:
        for hour in range(self.first_hour, self.last_hour + 1):
            self.pen.line((GUTTER, self._y(hour), self.right, self._y(hour)), RULE)
            self.pen.text((GUTTER - 10, self._y(hour)), f"{hour:02}:00", FAINT_INK, self.small_font, anchor="rm")
        for left in range(GUTTER, self.right + 1, COLUMN):
            self.pen.line((left, 0, left, self.bottom), RULE)

    def _column(self, column: Column, left: int) -> None:
        self.pen.text((left + COLUMN / 2, HEADING / 2), _heading(column), INK, self.font, anchor="mm")
        shown = column.banners if len(column.banners) <= MOST_BANNERS else column.banners[: MOST_BANNERS - 1]
        for row, entry in enumerate(shown):
            top, at = HEADING + BANNER * row, entry.at
            clock = clock_text(at) if isinstance(at, datetime) and timezone.localdate(at) == column.day else ""
            self._card((left, top, left + COLUMN, top + BANNER), f"{clock} {short(entry.title)}", _colour(entry))
        if hidden := len(column.banners) - len(shown):
            middle = (left + COLUMN / 2, HEADING + BANNER * (len(shown) + 0.5))
            self.pen.text(middle, f"+{hidden}", FAINT_INK, self.font, anchor="mm")
        for box in column.boxes:
            self._box(box, left)

    def _box(self, box: Box, left: float) -> None:
        width = COLUMN / box.lanes
        area = (left + width * box.lane, self._y(box.top), left + width * (box.lane + 1), self._y(box.bottom))
        self._card(area, short(box.entry.title), _colour(box.entry), note=entry_time(box.entry))

    def _card(self, area: Rectangle, title: str, colour: str, *, note: str = "") -> None:
        """The note goes under the title, if there is room left for it."""
        left, top, right, bottom = area
        self.pen.rounded_rectangle((left + 2, top + 1, right - 2, bottom - 1), 6, colour)
        width, rows = right - left - 2 * PADDING, max(1, int((bottom - top - 4) // LINE))
        font = self.font if right - left == COLUMN else self.small_font
        lines = _wrapped(drawable(title, font), font, width=width, rows=rows)
        for row, line in enumerate(lines):
            self.pen.text((left + PADDING, top + LINE * row + 16), line, INK, font, anchor="lm")
        if len(lines) < rows:
            note = note if self.small_font.getlength(note) <= width else note.partition("–")[0]
            self.pen.text((left + PADDING, top + LINE * len(lines) + 16), note, FAINT_INK, self.small_font, anchor="lm")

    def _legend(self) -> None:
        left, middle = float(GUTTER), self.bottom + LEGEND / 2
        for label, colour in _legend().items():
            self.pen.rounded_rectangle((left, middle - 10, left + 28, middle + 10), 4, colour)
            self.pen.text((left + 36, middle), label, FAINT_INK, self.font, anchor="lm")
            left += 72 + self.font.getlength(label)


def _wrapped(text: str, font: FreeTypeFont, *, width: float, rows: int) -> list[str]:
    lines = [""]
    for word in _WORD_OR_CHARACTER.findall(text):
        is_kept_whole = len(lines) < rows and font.getlength(word.rstrip()) <= width
        for piece in [word] if is_kept_whole else word:
            if font.getlength((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    if len(lines) <= rows:
        return lines
    last = lines[rows - 1].rstrip()
    while last and font.getlength(f"{last}…") > width:
        last = last[:-1]
    return [*lines[: rows - 1], f"{last}…"]


def _heading(column: Column) -> str:
    return f"{format_date(column.day, 'D')} {column.day:%m-%d}"


def _legend() -> dict[str, str]:
    return {
        _("Event"): EVENT,
        _("Planned work"): BLOCK,
        _("Deadline"): DEADLINE,
        _("Reminder"): REMINDER,
        _("Done"): OVER,
    }


def _colour(entry: AgendaEntry) -> str:
    if is_block(entry):
        return BLOCK
    if entry.status in (TaskStatus.DONE, SEEN):
        return OVER
    return {TaskKind.EVENT.value: EVENT, TaskKind.DUE.value: DEADLINE}.get(entry.kind, REMINDER)
