"""Adds a CalDAV account. It takes a password, so no tool or chat command reaches it."""

from datetime import datetime
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from agent_app.transfer.addresses import web_host
from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync.calendars import sync_soon
from agent_app.transfer.sync.dav import Server
from agent_app.transfer.sync.discovery import discover
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import InvalidInput
from amaya_site.events.services import event_record


def account_add(*, url: str, username: str, password: str, now: datetime) -> list[SyncedCalendar]:
    """Stores the calendars found there, not yet mapped. Those known already get the new password.

    Call it outside any transaction.
    """
    if not (username and password):
        raise InvalidInput(_("A user name and a password are needed."))
    host = _host_of(url.strip())
    collections = discover(Server(url.strip(), username, password, host))
    login = {"username": username, "password": password, "named_host": host}
    calendars = []
    with user_atomic():
        for found in collections:
            said = {"name": found.name, "kinds": found.kinds, **login}
            calendar, _is_new = SyncedCalendar.objects.update_or_create(url=found.url, defaults=said)
            calendars.append(calendar)
            sync_soon(calendar=calendar, now=now)
        event_record("sync_account_added", at=now, host=calendars[0].host, calendars=len(calendars))
    return calendars


def _host_of(url: str) -> str:
    host = web_host(url)
    if host and "@" not in urlsplit(url).netloc:
        return host
    raise InvalidInput(_("A CalDAV address starts with https:// or http://, and has no user name or password in it."))
