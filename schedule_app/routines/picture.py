"""Draws a month grid. It imports Pillow, so import it only when there is a picture to draw."""

import io

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from amaya_site.text import shorten
from schedule_app.planning.fonts import drawable, font_for
from schedule_app.planning.picture import FAINT_INK, INK, PAPER, RULE
from schedule_app.routines.grid import MARKS, Cell, Grid
from tasks_app.models import Outcome

# In pixels.
MARGIN, CELL, TOP, LEGEND, MARK, FONT_SIZE = 30, 160, 150, 90, 36, 28
MOST_MARKS = 6  # A fuller day shows a count beside each kind of mark.
COLOURS = {Outcome.DONE: "#13753a", Outcome.MISSED: "#b42318"}
# The strokes of each mark, in a square of side one.
STROKES = {
    Outcome.DONE: [[(0.05, 0.55), (0.38, 0.88), (0.95, 0.12)]],
    Outcome.MISSED: [[(0.22, 0.22), (0.78, 0.78)], [(0.22, 0.78), (0.78, 0.22)]],
    Outcome.SKIPPED: [[(0.1, 0.5), (0.9, 0.5)]],
    Outcome.PAUSED: [[(0.33, 0.12), (0.33, 0.88)], [(0.67, 0.12), (0.67, 0.88)]],
}


def grid_picture(grid: Grid) -> bytes | None:
    """A PNG, or None when no font can draw the words in it."""
    heading = f"{grid.month_name} · {shorten(grid.title, 18)}"
    labels = {outcome: f"{outcome.label} {grid.totals[outcome]}" for outcome in MARKS}
    if not (font := font_for("".join([heading, *grid.weekdays, *labels.values()]), size=FONT_SIZE)):
        return None
    bottom = TOP + CELL * len(grid.weeks)
    image = Image.new("RGB", (2 * MARGIN + 7 * CELL, bottom + LEGEND), PAPER)
    pen = ImageDraw.Draw(image)
    pen.text((MARGIN, 55), drawable(heading, font), INK, font.font_variant(size=40), "lm")
    for column, name in enumerate(grid.weekdays):
        pen.text((MARGIN + CELL * (column + 0.5), TOP - 26), name, FAINT_INK, font, "mm")
    for row, week in enumerate(grid.weeks):
        for column, cell in enumerate(week):
            if cell:
                _draw_cell(pen, cell, MARGIN + CELL * column, TOP + CELL * row, font)
    for position, (outcome, label) in enumerate(labels.items()):
        left = MARGIN + position * 7 * CELL // len(labels)
        _draw_mark(pen, outcome, left, bottom + (LEGEND - MARK) // 2)
        pen.text((left + MARK + 10, bottom + LEGEND / 2), label, INK, font, "lm")
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _draw_cell(pen: ImageDraw.ImageDraw, cell: Cell, left: int, top: int, font: FreeTypeFont) -> None:
    pen.rectangle((left, top, left + CELL, top + CELL), outline=RULE, width=2)
    if cell.is_today:
        pen.rectangle((left + 2, top + 2, left + CELL - 2, top + CELL - 2), outline=INK, width=4)
    pen.text((left + 12, top + 6), str(cell.day.day), FAINT_INK, font)
    if len(cell.outcomes) <= MOST_MARKS:
        for position, outcome in enumerate(cell.outcomes):
            _draw_mark(pen, outcome, left + 14 + position % 3 * (MARK + 12), top + 58 + position // 3 * (MARK + 12))
        return
    small = font.font_variant(size=22)
    for position, (outcome, count) in enumerate(cell.counts):
        x, y = left + 10 + position % 2 * 74, top + 48 + position // 2 * 36
        _draw_mark(pen, outcome, x, y, size=28)
        pen.text((x + 32, y + 14), str(count), INK, small, "lm")


def _draw_mark(pen: ImageDraw.ImageDraw, outcome: Outcome, left: int, top: int, size: int = MARK) -> None:
    colour = COLOURS.get(outcome, FAINT_INK)
    if outcome == Outcome.OPEN:
        pen.ellipse((left + 3, top + 3, left + size - 3, top + size - 3), outline=colour, width=3)
    elif outcome == Outcome.MISSED:  # White on a solid square, so that a miss stands out in grey too.
        pen.rounded_rectangle((left, top, left + size, top + size), 5, colour)
        colour = PAPER
    for stroke in STROKES.get(outcome, ()):
        pen.line([(left + x * size, top + y * size) for x, y in stroke], colour, size // 6, "curve")
