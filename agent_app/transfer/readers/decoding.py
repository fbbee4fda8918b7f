"""Prepares an imported file's text for the readers, whichever program saved it last."""

import re

from django.utils.translation import gettext as _

from amaya_site.decoding import detect_encoding
from amaya_site.errors import InvalidInput

_CALENDAR = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN ?: ?V(?:CALENDAR|EVENT|TODO)", re.IGNORECASE)
_FOLDED_LINE = re.compile(rb"^\S.*(?:\n[ \t].*)+", re.MULTILINE)
_FOLD_AFTER_NON_ASCII = re.compile(rb"(?<=[\x80-\xff])\r*\n[ \t]")
# DOS programs end a file with Ctrl-Z, and some pad it.
_END_MARKS = "\x1a\x00"


def decode(content: bytes, encoding: str = "") -> tuple[str, str]:
    """Returns the text with plain line ends, and the encoding if that had to be guessed."""
    if _CALENDAR.match(content):
        content = _FOLDED_LINE.sub(_unfold, content)
    codec = encoding or detect_encoding(content.rstrip(_END_MARKS.encode()))
    guess = "" if encoding or codec.startswith(("ascii", "utf")) else codec.upper()
    try:
        text = content.decode(codec, errors="replace" if guess else "strict")
    except (LookupError, UnicodeError):
        raise InvalidInput(_("The file cannot be read as %(encoding)s text.") % {"encoding": codec}) from None
    return re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").rstrip(_END_MARKS)), guess


def _unfold(line: re.Match[bytes]) -> bytes:
    """A calendar may fold a line inside a character. Blank lines keep the report's line numbers true."""
    joined, folds = _FOLD_AFTER_NON_ASCII.subn(b"", line[0])
    return joined + b"\n" * folds
