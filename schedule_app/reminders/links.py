"""The signed links that answer a reminder from an email or a push notification."""

from datetime import timedelta

from django.conf import settings
from django.core import signing

from amaya_site.accounts.scope import current_user

LIFETIME = timedelta(days=3)
_SALT = "schedule_app.acknowledge"
_ACTION_SALT = "schedule_app.act"


def acknowledgment_url(bundle_id: str) -> str:
    """Empty when Amaya has no public address."""
    token = signing.TimestampSigner(salt=_SALT, sep=".").sign(f"{current_user().pk}-{bundle_id}")
    return f"{settings.PUBLIC_URL}/ack/{token}/" if settings.PUBLIC_URL else ""


def read_token(token: str) -> tuple[str, str]:
    """The user id and bundle id. Raises `signing.BadSignature`, or its subclass `SignatureExpired`."""
    user_id, _, bundle_id = signing.TimestampSigner(salt=_SALT, sep=".").unsign(token, LIFETIME).partition("-")
    return user_id, bundle_id


def action_url(bundle_id: str, choice: str) -> str:
    """The choice is signed too, so a Snooze link cannot be made to say Done. Empty with no public address."""
    token = signing.TimestampSigner(salt=_ACTION_SALT, sep=".").sign(f"{current_user().pk}-{bundle_id}-{choice}")
    return f"{settings.PUBLIC_URL}/act/{token}/" if settings.PUBLIC_URL else ""


def read_action_token(token: str) -> tuple[str, str, str]:
    """The user id, bundle id and choice. Raises as `read_token` does."""
    user_id, bundle_id, choice = signing.TimestampSigner(salt=_ACTION_SALT, sep=".").unsign(token, LIFETIME).split("-")
    return user_id, bundle_id, choice
