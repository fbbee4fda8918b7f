"""Making users, letting them in, and changing their settings."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from amaya_site.accounts.models import Invitation, Language, User
from amaya_site.accounts.scope import control_atomic, current_user, user_atomic, user_scope
from amaya_site.accounts.selectors import user_find, user_of_telegram_account
from amaya_site.accounts.signals import settings_changed, user_created
from amaya_site.accounts.storage import create_user_file
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.files import file_lock

INVITATION_LIFETIME = timedelta(days=7)
_are_settings_frozen = ContextVar("are_settings_frozen", default=False)
_old_settings: ContextVar[tuple[dict[str, Any], ...]] = ContextVar("old_settings", default=())


def language_from_code(code: str) -> Language:
    return Language.CHINESE if code.lower().startswith("zh") else Language.ENGLISH


def terminal_language() -> Language:
    return language_from_code(os.environ.get("LC_ALL") or os.environ.get("LANG", ""))


def user_create(**fields: Any) -> User:
    """The row is saved last, so a user who exists always has a complete file."""
    user = User(**{"is_owner": not User.objects.exists()} | fields)
    try:
        create_user_file(user)
        with user_scope(user), user_atomic():
            user_created.send(sender=User)
        user.save(force_insert=True)
    except BaseException:
        shutil.rmtree(user.folder, ignore_errors=True)
        raise
    return user


def user_delete(*, user: User) -> None:
    folder, login = user.folder, user.login
    user.delete()
    if login and not login.is_superuser:
        login.delete()
    shutil.rmtree(folder, ignore_errors=True)


def user_for_operator(reference: str | None) -> User:
    """Whom a command acts on: the named user, else the only one, else a newly made owner."""
    with file_lock(settings.DATA_DIR / "run" / "admission.lock"):
        if reference and reference.isdecimal() and int(reference) in settings.TELEGRAM_ALLOWED_USER_IDS:
            return User.objects.filter(telegram_user_id=reference).first() or _admit(int(reference), {})
        if reference:
            return user_find(reference)
        users = list(User.objects.all()[:2])
        if len(users) > 1:
            raise InvalidInput("There are several users. Choose one with --user and a user id or Telegram id.")
        return users[0] if users else user_create(language=terminal_language())


def user_admit(*, telegram_user_id: int, name: str, language_code: str, code: str, now: datetime) -> User | None:
    """The user behind a Telegram account, made now if it is allowed or invited. None for a stranger."""
    if user := user_of_telegram_account(telegram_user_id):
        return user
    invitation = Invitation.objects.filter(pk=_hash(code), expires_at_utc__gt=now).first() if code else None
    if not invitation and telegram_user_id not in settings.TELEGRAM_ALLOWED_USER_IDS:
        return None
    with file_lock(settings.DATA_DIR / "run" / "admission.lock"):
        profile = {"name": name[:128], "language": language_from_code(language_code)}
        user = _admit(telegram_user_id, profile, may_own=invitation is None or invitation.for_owner)
    if invitation:
        invitation.delete()
    return user


def _admit(telegram_user_id: int, profile: dict[str, Any], *, may_own: bool = True) -> User:
    owner = User.objects.filter(is_owner=True).first()
    if not may_own or owner is None or owner.telegram_user_id is not None:
        user = user_create(telegram_user_id=telegram_user_id, is_owner=may_own and owner is None, **profile)
    else:
        user = owner
        user.telegram_user_id = telegram_user_id
        user.name = user.name or profile.get("name", "")
        if not user.language_is_fixed:
            user.language = profile.get("language", user.language)
        user.save()
    if user.is_owner:
        Invitation.objects.filter(for_owner=True).delete()
    return user


def invitation_create(*, now: datetime, for_owner: bool = False) -> str:
    """Returns the code for a `t.me/BOT?start=CODE` link."""
    code = secrets.token_urlsafe(24)
    with control_atomic():
        Invitation.objects.filter(expires_at_utc__lte=now).delete()
        Invitation.objects.create(code_hash=_hash(code), expires_at_utc=now + INVITATION_LIFETIME, for_owner=for_owner)
    return code


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


@contextmanager
def settings_frozen() -> Iterator[None]:
    """For a write that is only tried out. Settings are in the control database, where its rollback would not reach."""
    token = _are_settings_frozen.set(True)
    try:
        yield
    finally:
        _are_settings_frozen.reset(token)


@contextmanager
def atomic_with_settings() -> Iterator[None]:
    """Like `user_atomic`, but a failure also puts back the settings, which are in the control database."""
    old: dict[str, Any] = {}
    token = _old_settings.set((*_old_settings.get(), old))
    try:
        with user_atomic():
            yield
    except Exception:
        if old:  # No signal: what the change did to the user's own rows has been rolled back.
            User.objects.filter(pk=current_user().pk).update(**old)
            _reload(current_user())
        raise
    finally:
        _old_settings.reset(token)


def settings_update(*, changes: dict[str, Any], now: datetime) -> dict[str, Any]:
    """Changes the current user's settings, all or none. Returns the old value of each that changed."""
    if _are_settings_frozen.get():
        raise Conflict("Settings cannot be changed on trial.")
    user = current_user()
    if "timezone" in changes:
        changes = changes | {"timezone": find_zone(changes["timezone"]) or changes["timezone"]}
    if "city" in changes and changes["city"] != user.city:
        changes = {"latitude": None, "longitude": None} | changes
    draft = User.objects.get(pk=user.pk)
    before = {name: getattr(draft, name) for name in changes}
    for name, value in changes.items():
        setattr(draft, name, value)
    _validate(draft, changed=set(changes))
    previous = {name: value for name, value in before.items() if getattr(draft, name) != value}
    draft.save(update_fields=[*previous, "updated_at_utc"])
    for old in _old_settings.get():
        old.update(previous | old)
    _reload(user)
    if previous:
        with user_atomic():
            settings_changed.send(sender=User, previous=previous, now=now)
    return previous


def _reload(user: User) -> None:
    user.refresh_from_db()
    timezone.activate(user.zone)
    translation.activate(user.language)


def _validate(user: User, *, changed: set[str]) -> None:
    fields = {field.name: field for field in User._meta.concrete_fields}
    try:
        user.clean_fields(exclude=set(fields) - changed)
    except ValidationError as error:
        problems = (f"{fields[name].verbose_name}: {' '.join(said)}" for name, said in error.message_dict.items())
        raise InvalidInput(" ".join(problems)) from None
    if user.day_start >= user.day_end:
        raise InvalidInput(_("The planning hours must start before they end."))
