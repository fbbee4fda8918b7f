"""The certificates that outgoing HTTPS requests trust."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ssl


@cache
def tls_context() -> "ssl.SSLContext":
    """One for the process, since loading the certificates costs more than a request does."""
    import httpx

    return httpx.create_ssl_context()
