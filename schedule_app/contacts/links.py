"""What a contact holds in place of an account: a code in Telegram, or a signed link in an email."""

from django.conf import settings
from django.core import signing
from django.utils.translation import gettext as _

from amaya_site import health
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.selectors import active_users
from amaya_site.errors import Conflict
from schedule_app.models import Contact

START_PREFIX = "contact-"
AGREE, LEAVE = "contact_agree", "contact_leave"  # With a code, each just fits in a button's 64 bytes.
_ID_CHARS = 26
_SALT = "schedule_app.contact"


def telegram_code(contact: Contact) -> str:
    return current_user().pk + contact.token


def read_telegram_code(code: str) -> tuple[User | None, str]:
    """The user who invited, and the contact's token."""
    return active_users().filter(pk=code[:_ID_CHARS]).first(), code[_ID_CHARS:]


def invitation_link(contact: Contact) -> str:
    bot = health.latest("bot")
    if not (settings.TELEGRAM_BOT_TOKEN and bot):
        raise Conflict(_("There is no link to give until Amaya has connected to Telegram."))
    return f"https://t.me/{bot.detail}?start={START_PREFIX}{telegram_code(contact)}"


def page_url(contact: Contact) -> str:
    """Signed rather than stored, so that the user, who can export their rows, cannot agree for the contact."""
    token = signing.Signer(salt=_SALT, sep=".").sign(current_user().pk + contact.pk)
    return f"{settings.PUBLIC_URL}/contact/{token}/"


def read_page_token(token: str) -> tuple[User | None, str]:
    """The user who invited, and the contact's id."""
    try:
        ids = signing.Signer(salt=_SALT, sep=".").unsign(token)
    except signing.BadSignature:
        return None, ""
    return active_users().filter(pk=ids[:_ID_CHARS]).first(), ids[_ID_CHARS:]
