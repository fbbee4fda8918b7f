import io
from datetime import date

import pytest
from PIL import Image, ImageColor, ImageFont

from schedule_app.planning import picture
from schedule_app.planning.week import week_from
from tests.tasks_app.helpers import make


@pytest.fixture
def latin_font(settings, tmp_path):
    """Pillow's own font, which has no Chinese, so that the tests do not depend on what is installed."""
    settings.FONT_PATH = str(path := tmp_path / "latin.ttf")
    path.write_bytes(ImageFont.load_default(20).font_bytes)


def test_an_event_is_drawn_on_its_day_at_its_hour(phone, latin_font):
    make("Gym 🏋️", start="2031-03-05T14:00", end="2031-03-05T16:00")
    [message] = phone.say("/week")
    image = Image.open(io.BytesIO(message.file.data))
    x, y = picture.GUTTER + picture.COLUMN * 2.5, picture.HEADING + picture.HOUR * (15.5 - 9)
    assert image.getpixel((x, y)) == ImageColor.getrgb(picture.EVENT)
    assert image.getpixel((x + picture.COLUMN, y)) == ImageColor.getrgb(picture.PAPER)


def test_a_title_that_no_font_can_draw_makes_it_text(phone, latin_font):
    make("看牙医", start="2031-03-05T14:00")
    [message] = phone.say("/week")
    assert (message.file, message.text.splitlines()[2:]) == (None, ["Wednesday 2031-03-05", "📅 14:00 看牙医"])


def test_with_no_font_it_is_text_that_names_what_is_at_risk(phone, settings, tmp_path):
    settings.FONT_PATH = str(tmp_path / "missing.ttf")
    make("Thesis", due="2031-03-04", estimated_duration_minutes=3000)
    [message] = phone.say("/week")
    assert (message.file, "🏁 Thesis" in message.text, "Deadlines at risk" in message.text) == (None, True, True)


def test_an_empty_week_says_so_and_leads_to_the_next(phone, latin_font):
    make("Trip", start="2031-03-12")
    [empty] = phone.say("/week")
    assert "Nothing is scheduled" in empty.text
    assert phone.press(empty, "week after")[0].file


def test_an_event_across_midnight_is_on_both_days(clock, user):
    make("Flight", start="2031-03-03T22:00", end="2031-03-04T06:30")
    days = [[(box.top, box.bottom) for box in column.boxes] for column in week_from(date(2031, 3, 3))]
    assert days[:3] == [[(22, 24)], [(0, 6.5)], []]


def test_what_finds_no_room_goes_above_the_grid(clock, user, tool):
    tool("add_schedule_item", title="Pill", at="2031-03-03T14:00")
    make("Meeting", start="2031-03-03T14:00")
    make("Call", start="2031-03-03T14:15")
    today = week_from(date(2031, 3, 3))[0]
    assert [(box.entry.title, box.lane, box.lanes) for box in today.boxes] == [("Meeting", 0, 2), ("Call", 1, 2)]
    assert [entry.title for entry in today.banners] == ["Pill"]
