"""Whose pages a request is for, and whether its login may see them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import get_script_prefix, reverse, set_script_prefix
from django.utils.translation import gettext as _

from amaya_site.accounts.models import User


def viewed_user(request: HttpRequest) -> User | None:
    """The user named by the `/u/<user id>/` prefix."""
    return getattr(request, "viewed_user", None)


def is_logged_in(request: HttpRequest) -> bool:
    return request.user.is_active and request.user.is_staff


def is_owner(request: HttpRequest) -> bool:
    return request.user.is_active and request.user.is_superuser


def require_owner(request: HttpRequest) -> None:
    if not is_owner(request):
        raise PermissionDenied


def refuse_if_suspended(request: HttpRequest) -> None:
    if not is_owner(request) and User.objects.filter(login__in=[request.user.pk], is_suspended=True).exists():
        raise PermissionDenied(
            _("Your account is suspended, so no reminders are sent. Nothing is lost. Ask the owner to resume it.")
        )


def visible_users(request: HttpRequest) -> QuerySet[User]:
    if is_owner(request):
        return User.objects.all()
    return User.objects.filter(login__in=[request.user.pk], is_suspended=False)


def only_visible_user(request: HttpRequest) -> User | None:
    users = list(visible_users(request)[:2])
    return users[0] if len(users) == 1 else None


def may_open(request: HttpRequest, *, needs_user: bool, owner_only: bool) -> bool:
    """The middleware has already checked that the login may see the viewed user."""
    return (not needs_user or viewed_user(request) is not None) and (not owner_only or is_owner(request))


@contextmanager
def url_prefix(user: User | None) -> Iterator[None]:
    """Makes every reversed URL lead to `user`'s pages, or with None to those of the installation."""
    outer = get_script_prefix()
    set_script_prefix(f"/u/{user.pk}/" if user else "/")
    try:
        yield
    finally:
        set_script_prefix(outer)


def page_url(user: User | None, name: str = "index", *args: object) -> str:
    with url_prefix(user):
        return reverse(f"admin:{name}", args=args)
