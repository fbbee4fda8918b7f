"""Making, checking and revoking API tokens. No tool does these, so neither the model nor a token can make one."""

import hashlib
import re
import secrets
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.models import ApiToken
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.accounts.selectors import active_users
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.text import one_line

MOST_NAME_CHARS = 60
_SHAPE = re.compile(r"amaya_(?P<user_id>[0-9A-Z]{26})_[0-9a-f]+")  # The id says whose file holds the hash.
_USE_NOTED_EVERY = timedelta(minutes=1)  # Or every read would be a write.


@user_transaction
def token_create(*, name: str, is_read_only: bool = False, now: datetime) -> str:
    """Returns the token, which cannot be read again."""
    name = one_line(name)
    if not 0 < len(name) <= MOST_NAME_CHARS:
        raise InvalidInput(_("A token needs a name of 1 to %(most)d characters.") % {"most": MOST_NAME_CHARS})
    if ApiToken.objects.filter(name=name).exists():
        raise Conflict(_("There is already a token named “%(name)s”. Revoke it, or use another name.") % {"name": name})
    secret = f"amaya_{current_user().pk}_{secrets.token_hex(24)}"
    token = ApiToken.objects.create(name=name, token_hash=_hash(secret), is_read_only=is_read_only, created_at_utc=now)
    event_record("token_created", at=now, subject_id=token.pk, name=name, is_read_only=is_read_only)
    return secret


@user_transaction
def token_revoke(*, name: str, now: datetime) -> None:
    name = one_line(name)
    if (token := ApiToken.objects.filter(name=name).first()) is None:
        raise NotFound(_("There is no token named “%(name)s”.") % {"name": name})
    event_record("token_revoked", at=now, subject_id=token.pk, name=name)
    token.delete()


def claimed_user(secret: str) -> User | None:
    """Whose token this says it is. Only `token_use`, in their scope, proves it."""
    shape = _SHAPE.fullmatch(secret)
    return active_users().filter(pk=shape["user_id"]).first() if shape else None


def token_use(secret: str, *, now: datetime) -> ApiToken | None:
    token = ApiToken.objects.filter(token_hash=_hash(secret)).first()
    if token and (token.used_at_utc is None or now - token.used_at_utc >= _USE_NOTED_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(used_at_utc=now)
    return token


def _hash(secret: str) -> str:
    """A token has 192 random bits, so unlike a password it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()
