"""Reads a text file as an editor saved it. The settings use this, so it imports nothing of Django's."""

import codecs


def decode_text(content: bytes, *, errors: str = "strict") -> str:
    """UTF-16 if it is marked so, else UTF-8, else the Chinese national encoding."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("gb18030", errors)
