"""Serves the admin from a thread of the front process."""

import errno
import logging
import socket
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.utils.translation import gettext as _

from amaya_site.console.logins import admin_url, login_link, owner_login, owner_login_create
from amaya_site.errors import AmayaError
from amaya_site.runtime.threads import loading

MAX_REQUEST_BYTES = 100_000_000  # Well above an import's own limit, which gives the clearer refusal.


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
    """Prints rather than logs, because the first run's link is a secret."""
    print(_("Admin: %(url)s") % {"url": admin_url()}, flush=True)
    if not owner_login():
        link = login_link(owner_login_create())
        print(_("Choose its password with this one-time link: %(link)s") % {"link": link})
        print(_("The admin_login command makes a new link."), flush=True)


def serve(listener: socket.socket) -> None:
    from waitress.server import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a page fetches its files at once.
    # With a public address there is a proxy in front, which alone knows the client's address and scheme.
    proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    create_server(
        _application,
        sockets=[listener],
        ident="Amaya",
        max_request_body_size=MAX_REQUEST_BYTES,
        **(proxy if settings.PUBLIC_URL else {}),
    ).run()


def _application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """Loads on the first request, because most runs never open the admin."""
    return _django()(environ, start_response)


@cache
def _django() -> WSGIHandler:
    with loading:
        import_module(settings.ROOT_URLCONF)
        return WSGIHandler()
