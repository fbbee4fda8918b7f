"""Push through Pushover, whose emergency priority repeats until it is acknowledged."""

import re
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from amaya_site.errors import InvalidInput
from schedule_app.channels.base import ChannelError
from schedule_app.channels.sender import Note, Sender, Setting, channel
from tasks_app.models import Priority

_TOKEN, _SERVER = Setting("PUSHOVER_TOKEN", secret=True), Setting("PUSHOVER_API_URL")
_RETRY_SECONDS = 60
_EXPIRE_SECONDS = 1800


@channel
class Pushover(Sender):
    name, label = "pushover", "Pushover"
    settings = (_TOKEN, _SERVER)
    address_label = gettext_lazy("Pushover user key")
    poll_every = timedelta(seconds=10)
    fix = gettext_lazy("Set PUSHOVER_TOKEN to the API token of an application made at pushover.net/apps.")

    def clean_address(self, address: str) -> str:
        if not re.fullmatch("[A-Za-z0-9]{30}", address):
            raise InvalidInput(_("A Pushover user key has 30 letters and digits. The app shows it in its settings."))
        return address

    def instructions(self) -> str:
        return "" if self.address else _("Send /push pushover and the user key that the Pushover app shows.")

    def send(self, note: Note) -> str:
        fields: dict[str, Any] = {"user": self.address, "title": note.title, "message": note.body}
        if note.priority == Priority.HIGH:
            expire = _RETRY_SECONDS if note.is_trial else _EXPIRE_SECONDS
            fields |= {"priority": 2, "retry": _RETRY_SECONDS, "expire": expire, "tags": note.tag or note.key}
        elif note.priority == Priority.MEDIUM:
            fields |= {"priority": 1}
        if note.page:
            fields |= {"url": note.page, "url_title": _("✅ Got it")}
        return str(self._call("POST", "messages.json", **fields).get("receipt", ""))

    def is_acknowledged(self, receipt: str) -> bool | None:
        answer = self._call("GET", f"receipts/{receipt}.json")
        if answer.get("acknowledged"):
            return True
        return None if answer.get("expired") else False

    def withdraw(self, receipt: str) -> None:
        self._call("POST", f"receipts/{receipt}/cancel.json")

    def withdraw_tagged(self, tag: str) -> None:
        self._call("POST", f"receipts/cancel_by_tag/{tag}.json")

    def check(self) -> bool:
        return bool(self._call("GET", "apps/limits.json"))

    def _call(self, method: str, path: str, **fields: Any) -> dict[str, Any]:
        carried = {"params" if method == "GET" else "data": fields | {"token": _TOKEN.value}}
        answer = self.request(method, f"{_SERVER.value.removesuffix('/1')}/1/{path}", **carried)
        if answer.get("status") != 1:
            raise ChannelError("Something other than Pushover answered")
        return answer
