from django.db.models import QuerySet

from amaya_site.accounts.models import User
from amaya_site.errors import NotFound
from amaya_site.prepared import first, prepared


def active_users() -> QuerySet[User]:
    return User.objects.filter(is_suspended=False)


def active_user(user_id: str) -> User | None:
    user = first(_user_with_id(user_id))
    return None if user is None or user.is_suspended else user


def user_of_telegram_account(telegram_user_id: int) -> User | None:
    return first(_user_with_telegram_id(str(telegram_user_id)))  # As text, so that all accounts share one statement.


def user_refresh(user: User) -> None:
    """Like `refresh_from_db`, at a fraction of its cost."""
    if not (stored := first(_user_with_id(user.pk))):
        raise User.DoesNotExist(user.pk)
    for field in User._meta.concrete_fields:
        setattr(user, field.attname, getattr(stored, field.attname))


@prepared
def _user_with_id(user_id: str) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


@prepared
def _user_with_telegram_id(telegram_user_id: str) -> QuerySet[User]:
    return User.objects.filter(telegram_user_id=telegram_user_id)


def user_find(reference: str) -> User:
    """Looks a user up by user id or Telegram id."""
    reference = reference.strip()
    is_telegram_id = reference.isdecimal() and len(reference) < 19
    users = User.objects.filter(**{"telegram_user_id": int(reference)} if is_telegram_id else {"pk": reference.upper()})
    if user := users.first():
        return user
    raise NotFound(f"There is no user {reference}.")


def owner_has_telegram() -> bool:
    return User.objects.filter(is_owner=True, telegram_user_id__isnull=False).exists()
