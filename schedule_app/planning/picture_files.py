"""Keeps a week's picture in the user's folder until it has been sent."""

from datetime import datetime

from amaya_site.accounts.base import new_id
from amaya_site.accounts.databases import CACHE_FOLDER
from amaya_site.accounts.scope import current_user
from amaya_site.files import write_atomically
from schedule_app import outbox
from schedule_app.models import Channel
from schedule_app.planning.week import Column

_MOST_PICTURES_KEPT = 5  # The outbox reads a picture when it sends it, which may be later.


def picture_file(columns: list[Column], now: datetime) -> str:
    """Returns its path in the user's folder, or nothing if it cannot be shown or no font has the characters."""
    if outbox.reply_channel() != Channel.TELEGRAM:
        return ""
    from schedule_app.planning.picture import week_picture

    if not (png := week_picture(columns, now=now)):
        return ""
    path = current_user().folder / CACHE_FOLDER / "week" / f"{new_id()}.png"
    write_atomically(path, png, durable=False)
    for old in sorted(path.parent.glob("*.png"))[:-_MOST_PICTURES_KEPT]:
        old.unlink()
    return str(path.relative_to(current_user().folder))
