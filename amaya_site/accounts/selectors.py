from django.db.models import QuerySet

from amaya_site.accounts.models import User
from amaya_site.errors import NotFound


def active_users() -> QuerySet[User]:
    return User.objects.filter(is_suspended=False)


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
