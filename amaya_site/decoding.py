"""Turns bytes into text. The settings use this, so it imports nothing of Django's."""

import re

# What Chinese and Western programs write. Among every encoding there is, a few words are often misread.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LEGACY = ("gb18030", "big5hkscs", "cp1252")
# Such lines say nothing of the encoding, and many of them outweigh the few that do.
_ASCII_LINES = re.compile(rb"^[\t\r -~]*$\n?", re.MULTILINE)


def detect_encoding(content: bytes) -> str:
    """The name of a codec. For what is not text it is UTF-8, which will refuse it."""
    import chardet

    sample = _ASCII_LINES.sub(b"", content)
    found = chardet.detect(sample, include_encodings=_UNICODE + _LEGACY, compat_names=False)
    return found["encoding"] or "utf-8"


def decode_text(content: bytes, *, errors: str = "strict") -> str:
    return content.decode(detect_encoding(content), errors)
