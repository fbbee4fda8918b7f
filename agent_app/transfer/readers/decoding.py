"""Finds a file's text, whichever program saved it last."""

import codecs
import re
from contextlib import suppress

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Some calendars fold a long line in the middle of a character.
_FOLD_IN_A_CHARACTER = re.compile(rb"\r?\n[ \t](?=[\x80-\xbf])")
_LONE_IDEOGRAPH_IN_A_WORD = re.compile(r"(?<=[A-Za-z])[^\x00-\x7f](?![^\x00-\x7f])|(?<![^\x00-\x7f])[^\x00-\x7f][a-z]")


def decode(content: bytes, encoding: str = "") -> tuple[str, str]:
    """Returns the text with plain line ends, and the encoding if that had to be guessed."""
    guess = ""
    if not (encoding := encoding or _evident_encoding(content)):
        if _is_utf8(mended := _FOLD_IN_A_CHARACTER.sub(b"", content)):
            content, encoding = mended, "utf-8"
        else:
            encoding = guess = _likeliest_encoding(content)
    try:
        text = content.decode(encoding, errors="replace" if guess else "strict")
    except (LookupError, UnicodeError):
        raise InvalidInput(_("The file cannot be read as %(encoding)s text.") % {"encoding": encoding}) from None
    text = re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a\x00"))
    return text, guess


def _evident_encoding(content: bytes) -> str:
    if marked := next((name for mark, name in _MARKS.items() if content.startswith(mark)), ""):
        return marked
    head = content[:40]
    if head.count(0) > len(head) // 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return "utf-8" if _is_utf8(content) else ""


def _is_utf8(content: bytes) -> bool:
    with suppress(UnicodeError):
        content.decode()
        return True
    return False


def _likeliest_encoding(content: bytes) -> str:
    lenient = content.decode(errors="replace")
    if len(lenient) - len(lenient.encode("ascii", errors="ignore")) > 10 * lenient.count("\ufffd"):
        return "UTF-8"  # With a few damaged bytes.
    with suppress(UnicodeError):
        # "Müller" in Windows-1252 is valid GBK too, where it reads as one ideograph amid Latin letters.
        text = content.decode("gb18030")
        wide = len(text) - len(text.encode("ascii", errors="ignore"))
        if 2 * len(_LONE_IDEOGRAPH_IN_A_WORD.findall(text)) < wide:
            return "GB18030"
    return "Windows-1252"
