"""Reads the CSV files of a zip archive, such as Todoist's backup, in memory."""

import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput

ZIP_MARK = b"PK\x03\x04"
_MOST_FILES = 1000


def unpack_csv(content: bytes, *, most_bytes: int) -> dict[str, bytes | None]:
    """Each file's content by its name, and None for one that is not CSV."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = [one for one in archive.infolist() if not (one.is_dir() or _is_hidden(one.filename))]
            tables = [one for one in files if one.filename.lower().endswith(".csv")]
            if len(tables) > _MOST_FILES or sum(one.file_size for one in tables) > most_bytes:
                raise InvalidInput(_("The zip archive holds too much. Unpack it, and import its files one by one."))
            unpacked: dict[str, bytes | None] = dict.fromkeys(map(_name, files))
            for one in tables:
                with archive.open(one) as file:
                    unpacked[_name(one)] = file.read(one.file_size)  # No more than it declared.
            return unpacked
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, UnicodeError):
        raise InvalidInput(_("The zip archive is damaged, or has a password.")) from None


def _is_hidden(name: str) -> bool:
    return PurePosixPath(name).name.startswith(".")


def _name(file: zipfile.ZipInfo) -> str:
    """Many programs write a name in UTF-8 without saying so."""
    with suppress(UnicodeError):
        return file.filename.encode("cp437").decode()
    return file.filename
