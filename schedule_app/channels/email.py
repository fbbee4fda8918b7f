"""Email over SMTP."""

import smtplib

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.encoding import force_bytes

from amaya_site import health
from amaya_site.accounts.scope import current_user
from amaya_site.logs import redact
from amaya_site.text import one_line
from schedule_app.channels.base import ChannelError


def email_is_set_up() -> bool:
    return bool(settings.EMAIL_HOST and current_user().email)


def send_email(*, subject: str, body: str, message_key: str, thread_key: str) -> None:
    """Mails the current user. Messages with one `thread_key` show as one thread. Raises `ChannelError`."""
    if not email_is_set_up():
        raise ChannelError("Email is not set up", permanent=True)
    send_email_to(current_user().email, subject=subject, body=body, message_key=message_key, thread_key=thread_key)


def send_email_to(address: str, *, subject: str, body: str, message_key: str, thread_key: str) -> None:
    headers = {"Message-ID": _message_id(message_key), "Auto-Submitted": "auto-generated"}
    if thread_key != message_key:
        headers |= dict.fromkeys(["In-Reply-To", "References"], _message_id(thread_key))
    try:
        EmailMessage(one_line(subject), body, to=[address], headers=headers).send()
    except (OSError, ValueError) as error:  # smtplib's errors are OSErrors; a bad address is a ValueError.
        cause = redact(f"Email failed: {_cause(error)}")
        health.report("email", ok=False, detail=cause)
        raise ChannelError(cause, permanent=_is_permanent(error)) from None
    health.report("email")


def _cause(error: Exception) -> str:
    """The server's own answer. smtplib's errors print as Python tuples."""
    match error:
        case smtplib.SMTPRecipientsRefused(recipients=refusals):
            answers = list(refusals.values())
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=text):
            answers = [(code, force_bytes(text))]
        case _:
            return getattr(error, "strerror", "") or str(error) or type(error).__name__
    return "; ".join(f"{code} {one_line(text.decode(errors='replace'))}" for code, text in answers)


def _message_id(key: str) -> str:
    domain = settings.DEFAULT_FROM_EMAIL.rpartition("@")[2].strip("> ")
    return f"<{key}@{domain if domain.isascii() else 'localhost'}>"


def _is_permanent(error: Exception) -> bool:
    match error:
        case smtplib.SMTPRecipientsRefused(recipients=refusals):
            return all(code >= 500 for code, _ in refusals.values())
        case smtplib.SMTPResponseException(smtp_code=code):
            return code >= 500
    return isinstance(error, ValueError)
