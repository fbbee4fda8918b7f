"""The push services, and any channel that keeps failing for somebody."""

from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_users
from amaya_site.errors import AmayaError
from schedule_app.channels.base import ChannelError
from schedule_app.channels.sender import Sender, all_senders
from schedule_app.models import ChannelState


def check_push() -> Iterator[Finding]:
    senders = [sender for sender in all_senders().values() if sender.is_push]
    yield from map(_try, senders)
    if not settings.PUBLIC_URL and any(sender.settings and sender.is_installed() for sender in senders):
        yield Finding("warn", _("Push"), _("Notifications have no Done or Snooze button."), _("Set PUBLIC_URL."))
    with suppress(DatabaseError, AmayaError):  # Reported under Databases.
        yield from _failing()


def _try(sender: Sender) -> Finding:
    subject = str(sender.label)
    if not sender.is_installed():
        missing = ", ".join(setting.name for setting in sender.settings if setting.required and not setting.value)
        fix = _("Set %(names)s.") % {"names": missing} if missing else f"pip install {sender.name}"
        return Finding("off", subject, _("This channel is not set up."), fix)
    try:
        answered = sender.check()
    except ChannelError as error:
        return Finding("fail", subject, str(error), str(sender.fix))
    detail = _("The service accepts Amaya's requests.") if answered else _("Installed. Only /test can try an address.")
    return Finding("ok", subject, detail)


def _failing() -> Iterator[Finding]:
    for user in active_users():
        with user_scope(user):
            names = list(ChannelState.objects.filter(failure_is_reported=True).values_list("channel", flat=True))
        for name in names:
            detail = _("It keeps failing for %(user)s.") % {"user": user}
            yield Finding("warn", name, detail, _("They can send /test to see why."))
