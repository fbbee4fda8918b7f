"""Push through an ntfy server. Whoever knows a topic can read it, so each user has a random one."""

import secrets
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from schedule_app.channels.base import ChannelError
from schedule_app.channels.markup import escape
from schedule_app.channels.sender import Note, Sender, Setting, channel
from tasks_app.models import Priority

_SERVER, _TOKEN = Setting("NTFY_URL"), Setting("NTFY_TOKEN", required=False, secret=True)
_LOUDNESS: dict[str, int] = {Priority.HIGH: 5, Priority.MEDIUM: 4}


@channel
class Ntfy(Sender):
    name, label = "ntfy", "ntfy"
    settings = (_SERVER, _TOKEN)
    fix = gettext_lazy("Check NTFY_URL. If the server wants a login, set NTFY_TOKEN to one that may write to amaya-*.")

    def is_set_up(self) -> bool:
        return self.is_installed() and bool(self.address)

    def instructions(self) -> str:
        if not self.address:
            self.store_address(_new_topic())
        text = _(
            "1. Install the ntfy app and tap +.\n"
            "2. Enter this topic, and keep it to yourself: %(topic)s\n"
            "3. Choose “Use another server” and enter %(server)s\n"
            "4. Let the app sound during Do Not Disturb. An iPhone on silent stays silent."
        )
        return text % {"topic": f"<code>{self.address}</code>", "server": f"<code>{escape(_SERVER.value)}</code>"}

    def send(self, note: Note) -> str:
        actions = [
            {"action": "http", "method": "POST", "label": link.label, "url": link.url, "clear": True}
            for link in note.actions
        ]
        loudness = _LOUDNESS.get(note.priority, 3)
        return self._publish(
            topic=self.address, title=note.title, message=note.body, priority=loudness, actions=actions
        )

    def withdraw(self, receipt: str) -> None:
        self._call("DELETE", f"{self.address}/{receipt}")

    def check(self) -> bool:
        return bool(self._publish(topic=_new_topic(), message="doctor", priority=1))  # Nobody listens to that topic.

    def _publish(self, **message: Any) -> str:
        if message_id := self._call("POST", "", json=message).get("id"):  # Headers could not carry Chinese labels.
            return str(message_id)
        raise ChannelError("Something other than ntfy answered")

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {_TOKEN.value}"} if _TOKEN.value else {}
        return self.request(method, f"{_SERVER.value}/{path}", headers=headers, **options)


def _new_topic() -> str:
    return f"amaya-{secrets.token_hex(16)}"  # The logs blank out whatever has this shape.
