"""Writes out the user's messages for the model, with everything that is not their own words marked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from agent_app.actions.attachments import PAGE_CHARS, file_media, readable_text
from agent_app.conversation.incoming import Incoming, Upload
from agent_app.llm import gateway
from agent_app.llm.base import Media
from agent_app.llm.untrusted import as_data, defused, system_note
from agent_app.models import InboxEntry
from amaya_site.errors import NotFound
from amaya_site.logs import redact
from amaya_site.text import shorten
from schedule_app.models import Delivery
from schedule_app.reminders.selectors import bundle_deliveries, message_deliveries

LATE_AFTER = timedelta(minutes=2)
QUOTE_CHARS = 1000
MAX_MEDIA_BYTES = 12 * 1024**2  # Base64 adds a third, and providers refuse a request over 20 MB.
_LINK = re.compile(r"https?://|\bwww\.")
_PLANNING = re.compile(
    r"\b(?:re)?(?:plan(?:s|ning)?|organi[sz]e|prioriti[sz]e)\b|\bbreak (?:\w+ )?down\b|"
    r"规划|计划|安排一下|帮我安排|拆解|复盘",
    re.IGNORECASE | re.ASCII,
)
_WEATHER = re.compile(
    r"\b(?:weather|forecast|rain|snow|umbrella|temperature)|天气|气温|[雨雪伞]", re.IGNORECASE | re.ASCII
)


def user_input(messages: Sequence[Incoming], now: datetime) -> str:
    return "\n".join(line for incoming in messages for line in _lines(incoming, now))


def uploads_in_view(messages: Sequence[Incoming]) -> list[Upload]:
    """Those sent now, and those that a reply points at."""
    return [upload for incoming in messages if (upload := incoming.upload or _quoted_upload(incoming))]


def needs_smart_model(messages: Sequence[Incoming]) -> bool:
    has_media = any(upload.kind != "document" or _is_picture(upload) for upload in uploads_in_view(messages))
    return has_media or any(_PLANNING.search(incoming.text) for incoming in messages)


def groups_needed(messages: Sequence[Incoming]) -> list[str]:
    """The tool groups that these messages plainly call for, which spares the model a step."""
    words = " ".join(f"{incoming.text} {incoming.passed_on} {incoming.quoted}" for incoming in messages)
    needs = {
        "files": uploads_in_view(messages) or _LINK.search(words),
        "week": _PLANNING.search(words),
        "weather": _WEATHER.search(words),
    }
    return [name for name, is_needed in needs.items() if is_needed]


def media_for_model(names: Sequence[str]) -> list[Media]:
    """As many of these files as a model can take in and a request has room for."""
    kinds = ("image/", "application/pdf", *(["audio/"] if names and gateway.hears_audio() else []))
    chosen, room = [], MAX_MEDIA_BYTES
    for name in names:
        with suppress(NotFound):
            if (media := file_media(name)).mime_type.startswith(kinds) and len(media.data) <= room:
                chosen.append(media)
                room -= len(media.data)
    return chosen


def earlier_version(message_id: int | None, *, other_than: str = "") -> InboxEntry | None:
    """The entry for one of the user's messages, as last edited."""
    entries = InboxEntry.objects.filter(message_id=message_id).exclude(external_id=other_than)
    if current := InboxEntry.objects.filter(external_id=other_than).first():
        entries = entries.filter(pk__lt=current.pk)
    return entries.order_by("pk").last() if message_id else None


def reminders_replied_to(incoming: Incoming) -> list[Delivery]:
    """A message whose sending seemed to fail has no id on record, and is known only by its buttons."""
    if not incoming.reply_to_id:
        return []
    return message_deliveries(incoming.reply_to_id) or bundle_deliveries(incoming.reply_to_bundle)


def _is_picture(document: Upload) -> bool:
    """People send a timetable as a file, so that Telegram leaves it sharp."""
    return any(media.mime_type.startswith("image/") for media in media_for_model([document.saved_as]))


def _lines(incoming: Incoming, now: datetime) -> Iterator[str]:
    if now - incoming.sent_at > LATE_AFTER:
        yield system_note(
            f"This was sent at {timezone.localtime(incoming.sent_at):%Y-%m-%d %H:%M} and has only now reached you. "
            "Count its times from then, and say so if one has passed."
        )
    if incoming.is_edit:
        yield from _edit_lines(incoming)
    yield from _quote_lines(incoming)
    if incoming.source:
        yield as_data(incoming.passed_on or "(the file below)", source=incoming.source)
    if incoming.upload:
        yield from _upload_lines(incoming.upload)
    if incoming.text:
        yield defused(incoming.text)


def _edit_lines(incoming: Incoming) -> Iterator[str]:
    yield system_note("The user edited an earlier message. Amend what was done for it, rather than do it twice.")
    if before := earlier_version(incoming.message_id, other_than=incoming.external_id):
        yield as_data(shorten(before.content["text"], QUOTE_CHARS), source="the message before the edit")


def _quote_lines(incoming: Incoming) -> Iterator[str]:
    reminders = reminders_replied_to(incoming)
    if incoming.quoted:
        quoted = redact(incoming.quoted)  # It may be the message that holds their push topic.
        yield as_data(shorten(quoted, QUOTE_CHARS), source="the message that this replies to")
    if reminders:
        yield system_note(f"That is a reminder: schedule_item_id={', '.join(sent.item_id for sent in reminders)}")
    if upload := _quoted_upload(incoming):
        yield as_data(upload.saved_as, source="the attachment that this replies to")


def _quoted_upload(incoming: Incoming) -> Upload | None:
    entry = earlier_version(incoming.reply_to_id) if incoming.reply_to_id else None
    upload = Incoming.from_json(entry.content).upload if entry else None
    return upload if upload and upload.saved_as else None


def _upload_lines(upload: Upload) -> Iterator[str]:
    if upload.transcript:
        yield as_data(shorten(upload.transcript, 2 * PAGE_CHARS), source="what is said in the recording")
    if upload.kind == "voice":
        yield system_note("A voice message. Its transcript may have misheard words.")
        return
    yield as_data(upload.saved_as, source=f"this {upload.kind}'s name among the attachments")  # The sender chose it.
    if upload.kind != "document":
        return
    if (text := readable_text(file_media(upload.saved_as))) is not None:
        yield as_data(text[:PAGE_CHARS], source=f"the file {upload.name}")
        if len(text) > PAGE_CHARS:
            yield system_note(f"That is {PAGE_CHARS} of its {len(text)} characters. read_attachment gives the rest.")
    elif not media_for_model([upload.saved_as]):
        yield system_note("You cannot read this file, but it can be attached to a task.")
