"""Files that arrive in the chat. They are kept among the user's attachments, where a task can name them."""

import hashlib
import io
import logging
import re
import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path, PurePath

from agent_app.llm.base import Media
from agent_app.models import Receipt
from amaya_site.decoding import decode_text
from amaya_site.files import write_atomically
from amaya_site.text import one_line, storable
from tasks_app.models import Task
from tasks_app.services.fields import attachment_path, attachments_folder

logger = logging.getLogger(__name__)

KEEP_UNATTACHED = timedelta(days=30)
PAGE_CHARS = 3500  # Even in Chinese, a page fits in one tool result.
_FOLDER = "chat"
_STEM_CHARS = 50
_PDF_SECONDS = 10
_SIGNATURES = {
    rb"\xff\xd8\xff": "image/jpeg",
    rb"\x89PNG": "image/png",
    rb"RIFF.{4}WEBP": "image/webp",
    rb"%PDF-": "application/pdf",
    rb"OggS": "audio/ogg",
    rb"RIFF.{4}WAVE": "audio/wav",
    rb"fLaC": "audio/flac",
    rb"ID3\x02|ID3\x03|ID3\x04|\xff[\xfb\xf3\xf2]": "audio/mpeg",
    rb".{4}ftypM4A": "audio/mp4",
}
_TYPES_BY_SUFFIX = {".jpg": "image/jpeg", ".ogg": "audio/ogg"}  # What Telegram makes of a photo or a voice note.


def file_save(content: bytes, *, name: str, now: datetime) -> str:
    """Returns the file's name among the attachments. Saving the same file again gives the same name."""
    files_prune(now=now)
    given = PurePath(re.sub(r"[^\w.()+-]+", "_", name).strip("._") or "file")
    batch = f"{now:%y%m%d}-{hashlib.sha256(content).hexdigest()[:8]}"
    saved_as = f"{_FOLDER}/{batch}/{given.stem[:_STEM_CHARS]}{given.suffix[:10]}"
    write_atomically(attachments_folder() / saved_as, content)
    return saved_as


def files_prune(*, now: datetime) -> None:
    """Drops old files that no task holds, and that no Undo could give back to one."""
    for folder in (attachments_folder() / _FOLDER).glob("[0-9]*-*"):
        if folder.name < f"{now - KEEP_UNATTACHED:%y%m%d}" and not (
            Task.objects.filter(attachments__icontains=folder.name).exists()
            or Receipt.objects.filter(undo_data__icontains=folder.name).exists()
        ):
            shutil.rmtree(folder, ignore_errors=True)


def file_path(name: str) -> Path:
    return attachment_path(one_line(name))


def file_media(name: str) -> Media:
    """The type comes from the bytes, since a sender can call a file anything."""
    path = file_path(name)
    content = path.read_bytes()
    known = (mime_type for start, mime_type in _SIGNATURES.items() if re.match(start, content, re.DOTALL))
    return Media(next(known, _TYPES_BY_SUFFIX.get(path.suffix, "application/octet-stream")), content, path.name)


def readable_text(media: Media) -> str | None:
    """None unless it is plain text, or a PDF that holds some."""
    if media.mime_type == "application/pdf":
        return _pdf_text(media.data)
    if media.mime_type != "application/octet-stream":
        return None
    try:
        text = decode_text(media.data)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else storable(text)


def _pdf_text(content: bytes) -> str | None:
    from pypdf import PdfReader

    pages, deadline = [], time.monotonic() + _PDF_SECONDS
    try:
        for number, page in enumerate(PdfReader(io.BytesIO(content)).pages, 1):
            if time.monotonic() > deadline:
                pages.append(f"(Reading took too long, and stopped before page {number}.)")
                break
            pages.append(page.extract_text())
    except Exception as error:  # A damaged or locked file can raise nearly anything.
        logger.info("Cannot read a PDF: %s", type(error).__name__)
        return None
    return storable("\n\n".join(pages)).strip() or None
