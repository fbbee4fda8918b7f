"""Serves the admin from a thread of the front process."""

import errno
import socket
from collections.abc import Iterable
from functools import cache
from typing import Any

import waitress
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from amaya_site.errors import AmayaError


def bind_admin_socket() -> socket.socket:
    host, port = settings.ADMIN_BIND
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "the port is already in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise AmayaError(
            f"Cannot serve the admin on {host}:{port}: {cause}. Set ADMIN_BIND to another address."
        ) from None


def announce() -> None:
    host, port = settings.ADMIN_BIND
    print(f"Admin: http://{host}:{port}/admin/", flush=True)


def serve(listener: socket.socket) -> None:
    waitress.create_server(_application, sockets=[listener], ident="Amaya").run()


def _application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """Loads on the first request, because most runs never open the admin."""
    return _django()(environ, start_response)


_django = cache(WSGIHandler)
