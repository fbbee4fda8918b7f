"""Bark, SMS, calls, Feishu, DingTalk, WeCom and more, through the optional Apprise library."""

import email.charset
import logging
from importlib.util import find_spec
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from amaya_site.errors import InvalidInput
from schedule_app.channels.base import ChannelError
from schedule_app.channels.sender import Note, Sender, channel
from tasks_app.models import Priority


@channel
class Apprise(Sender):
    name, label = "apprise", "Apprise"
    address_label = gettext_lazy("Apprise address")
    owner_only = True

    def is_installed(self) -> bool:
        return find_spec("apprise") is not None

    def clean_address(self, address: str) -> str:
        if not _client(address):
            raise InvalidInput(_("Apprise does not know that address. One looks like barks://host/key."))
        return address

    def send(self, note: Note) -> None:
        body = "\n".join(filter(None, [note.body, note.page]))
        kind = "warning" if note.priority == Priority.HIGH else "info"
        if not _client(self.address).notify(title=note.title, body=body, notify_type=kind, body_format="text"):
            raise ChannelError("The service behind the Apprise address refused or did not answer")


def _client(address: str) -> Any:
    """False if the address is of no known service."""
    charsets = dict(email.charset.CHARSETS)
    import apprise

    logging.getLogger("apprise").disabled = True  # Its warnings quote addresses, which hold keys.
    client = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Amaya", async_mode=False))
    is_known = client.add(address)
    email.charset.CHARSETS.update(charsets)  # Loading it changes how the whole process encodes mail.
    return is_known and client
