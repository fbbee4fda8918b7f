"""Checks the address of a calendar."""

from contextlib import suppress
from urllib.parse import urlsplit

from agent_app.transfer.models import MAX_URL_CHARS


def web_host(url: str) -> str | None:
    """None unless it is a well-formed http or https address, short enough to store."""
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = len(url) <= MAX_URL_CHARS and url.isprintable() and " " not in parts.netloc
        if parts.scheme in ("http", "https") and parts.port != 0 and is_plain:
            return parts.hostname
    return None
