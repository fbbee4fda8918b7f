"""What contacts read, and what the user reads about it. Each is plain text, in the active language."""

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.text import when_text
from schedule_app.models import ContactMessage

Kind = ContactMessage.Kind


def invitation_text() -> str:
    return _(
        "%(user)s asks you to be a trusted contact. If they do not confirm something important in time, such as "
        "taking medicine, I will tell you. You will see only its title and time, and you can stop whenever you like."
    ) % {"user": _user_name()}


def text_for_contact(message: ContactMessage) -> str:
    if message.kind == Kind.INVITATION:
        return invitation_text()
    texts: dict[str, str] = {
        Kind.WELCOME: _("You are now a trusted contact of %(user)s. Replies to me are not passed on to them."),
        Kind.GOODBYE: _("You are no longer a trusted contact of %(user)s, and will hear no more about them."),
        Kind.ALERT: _("⚠️ %(user)s has not confirmed “%(title)s”, due %(when)s. You may want to check on them."),
        Kind.CORRECTION: _("⚠️ Correction: %(user)s took that back. “%(title)s”, due %(when)s, is not confirmed."),
        Kind.DONE: _("✅ All clear: %(user)s has now confirmed “%(title)s”, due %(when)s."),
        Kind.CALLED_OFF: _("All clear: %(user)s has called off or moved “%(title)s”, which was due %(when)s."),
    }
    when = f"{when_text(message.due_at_utc)} ({current_user().timezone})" if message.due_at_utc else ""
    return texts[message.kind] % {"user": _user_name(), "title": message.title, "when": when}


def sent_text(message: ContactMessage) -> str:
    """Empty for a message that the user already knows of."""
    unconfirmed = _("📣 I told %(name)s that you have not confirmed “%(title)s”, due %(when)s.")
    texts: dict[str, str] = {
        Kind.ALERT: unconfirmed,
        Kind.CORRECTION: unconfirmed,
        Kind.DONE: _("📣 I told %(name)s that you have now confirmed “%(title)s”."),
        Kind.CALLED_OFF: _("📣 I told %(name)s that “%(title)s” was called off or moved."),
    }
    when = when_text(message.due_at_utc) if message.due_at_utc else ""
    return texts.get(message.kind, "") % {"name": message.contact.name, "title": message.title, "when": when}


def failure_text(message: ContactMessage, *, is_final: bool) -> str:
    text = (
        _("⚠️ My message to %(name)s could not be delivered.")
        if is_final
        else _("⚠️ My message to %(name)s has not gone through yet. I will keep trying.")
    )
    return f"{text % {'name': message.contact.name}} {message.title}".strip()


def _user_name() -> str:
    return current_user().name or _("Someone who uses Amaya")
