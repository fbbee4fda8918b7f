"""The mail server: connection, login and sender. A message is sent only when asked for."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db import DatabaseError
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from amaya_site.accounts.models import User


def check_email(*, send_to: str = "") -> Iterator[Finding]:
    subject, names = _("Email"), {"host": settings.EMAIL_HOST, "sender": settings.DEFAULT_FROM_EMAIL, "to": send_to}
    if not settings.EMAIL_HOST:
        detail = _("Not set up, so unanswered reminders are repeated only in the chat.")
        yield Finding("fail" if send_to else "off", subject, detail, _("Set EMAIL_URL; .env.example has examples."))
        return
    try:
        _try_server(send_to)
    except (OSError, ValueError) as error:  # smtplib's errors are OSErrors; a bad address is a ValueError.
        yield Finding("fail", subject, f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}: {error}", _fix(error))
        return
    detail = _("%(host)s took a test message for %(to)s.") if send_to else _("%(host)s accepts mail from %(sender)s.")
    yield Finding("ok", subject, detail % names)
    with suppress(DatabaseError):  # Reported under Databases.
        if count := User.objects.filter(email="", is_suspended=False).count():
            detail = _("Users who have given no address, and so get no email: %(count)d.") % {"count": count}
            yield Finding("warn", subject, detail, _("Each can tell Amaya their address, or set it in /settings."))


def _try_server(send_to: str) -> None:
    with EmailBackend() as backend:
        if send_to:
            body = _("Email from Amaya works. Unanswered reminders will arrive like this.")
            backend.send_messages([EmailMessage(_("A test from Amaya"), body, to=[send_to])])
        elif smtp := backend.connection:
            sender = parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
            smtp.ehlo_or_helo_if_needed()
            code, reason = smtp.mail(sender)
            if code != 250:
                raise smtplib.SMTPSenderRefused(code, reason, sender)


def _fix(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError() | smtplib.SMTPSenderRefused(smtp_code=530):
            return _("Check the login in EMAIL_URL. Gmail wants an app password; QQ and 163 an authorization code.")
        case smtplib.SMTPSenderRefused():
            return _("Set EMAIL_FROM to the address that you log in with.")
        case ssl.SSLError() | smtplib.SMTPNotSupportedError() | smtplib.SMTPServerDisconnected():
            return _("Match EMAIL_URL to its port: smtp+ssl:// for 465, smtp+tls:// for 587, smtp:// for plain SMTP.")
        case smtplib.SMTPRecipientsRefused() | ValueError():
            return _("Check the spelling of the addresses.")
    return _("Check the host and port in EMAIL_URL. Some hosting firms block outgoing mail.")
