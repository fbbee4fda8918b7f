"""The signed link in an email that acknowledges its reminder."""

from datetime import timedelta

from django.conf import settings
from django.core import signing

from amaya_site.accounts.scope import current_user

LIFETIME = timedelta(days=3)
_SALT = "schedule_app.acknowledge"


def acknowledgment_url(bundle_id: str) -> str:
    """Empty when Amaya has no public address."""
    token = signing.TimestampSigner(salt=_SALT, sep=".").sign(f"{current_user().pk}-{bundle_id}")
    return f"{settings.PUBLIC_URL}/ack/{token}/" if settings.PUBLIC_URL else ""


def read_token(token: str) -> tuple[str, str]:
    """The user id and bundle id. Raises `signing.BadSignature`, or its subclass `SignatureExpired`."""
    user_id, _, bundle_id = signing.TimestampSigner(salt=_SALT, sep=".").unsign(token, LIFETIME).partition("-")
    return user_id, bundle_id
