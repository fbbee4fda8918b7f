"""Who may open the admin. A login starts with no password, and a one-time link lets its holder choose one."""

from itertools import chain, count

from django.conf import settings
from django.contrib.auth.models import User as Login
from django.contrib.auth.tokens import default_token_generator

from amaya_site.accounts.models import User
from amaya_site.accounts.scope import control_atomic

OWNER_USERNAME = "owner"


def public_root() -> str:
    """Where a browser finds Amaya."""
    host, port = settings.ADMIN_BIND
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return settings.PUBLIC_URL or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def admin_url() -> str:
    return f"{public_root()}/admin/"


def owner_login() -> Login | None:
    return Login.objects.filter(is_superuser=True, is_staff=True, is_active=True).order_by("pk").first()


def owner_login_create() -> Login:
    return Login.objects.create_superuser(_free_username(OWNER_USERNAME))


def user_login_ensure(*, user: User) -> Login:
    """The login that sees only `user`'s data, made now if there is none."""
    if user.login is None:
        with control_atomic():
            username = _free_username(str(user.telegram_user_id or user.pk.lower()))
            user.login = Login.objects.create_user(username, is_staff=True)
            user.save(update_fields=["login"])
    return user.login


def user_login_revoke(*, user: User) -> None:
    """Ends its sessions and links too. A superuser's login is only unlinked."""
    login, user.login = user.login, None
    with control_atomic():
        user.save(update_fields=["login"])
        if login and not login.is_superuser:
            login.delete()


def login_link(login: Login) -> str:
    """Valid for three days, until it or the login is used. The code is in the query, which no log line quotes."""
    return f"{admin_url()}enter/?code={login.pk}.{default_token_generator.make_token(login)}"


def login_for_code(code: str) -> Login | None:
    pk, _dot, token = code.partition(".")
    login = Login.objects.filter(pk=int(pk), is_active=True).first() if pk.isdecimal() and len(pk) < 19 else None
    return login if default_token_generator.check_token(login, token) else None


def _free_username(wanted: str) -> str:
    names = chain([wanted], (f"{wanted}{number}" for number in count(2)))
    return next(name for name in names if not Login.objects.filter(username=name).exists())
