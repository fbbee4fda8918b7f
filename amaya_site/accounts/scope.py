"""Whose data the running code is working on, and transactions on it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from django.db import connections, transaction  # noqa: TID251
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone, translation

from amaya_site.accounts.databases import lock_wait_limit
from amaya_site.accounts.idle_connections import idle_connections

if TYPE_CHECKING:
    from amaya_site.accounts.models import User

P = ParamSpec("P")
T = TypeVar("T")

_SYNC_AT_CHECKPOINTS = 1  # SQLite calls it NORMAL.

_user: ContextVar["User | None"] = ContextVar("user", default=None)
_actor: ContextVar[str] = ContextVar("actor", default="system")


class ScopeError(RuntimeError):
    """A programming error: user data was touched with no user, or the wrong one, in scope."""


@contextmanager
def user_scope(user: "User", *, actor: str | None = None) -> Iterator["User"]:
    """Points the ORM, the time zone and the language at `user`. `actor` is who the event log credits."""
    with user_connection(user.database_alias), acting_as(actor or _actor.get()):
        token = _user.set(user)
        try:
            with timezone.override(user.zone), translation.override(user.language):
                yield user
        finally:
            _user.reset(token)
            if _user.get() is user:  # Their zone may have changed meanwhile, and the outer scope must agree with it.
                timezone.activate(user.zone)


@contextmanager
def user_connection(alias: str) -> Iterator[BaseDatabaseWrapper]:
    """Gives up the connection afterwards, unless an outer block opened it: each costs three descriptors."""
    if hasattr(connections._connections, alias):  # type: ignore[attr-defined]
        yield connections[alias]
        return
    connection = connections[alias] = idle_connections.take(alias) or connections.create_connection(alias)
    try:
        yield connection
    finally:
        del connections[alias]
        idle_connections.give_back(connection)


def waiting_for_lock_at_most(milliseconds: int) -> AbstractContextManager[None]:
    """For code that others are queuing behind."""
    return lock_wait_limit(user_database(), milliseconds=milliseconds)


@contextmanager
def acting_as(actor: str) -> Iterator[None]:
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def current_actor() -> str:
    return _actor.get()


def scoped_user() -> "User | None":
    return _user.get()


def current_user() -> "User":
    if (user := _user.get()) is None:
        raise ScopeError("No user is in scope. Wrap the call in user_scope(user).")
    return user


def user_database() -> BaseDatabaseWrapper:
    """The current user's connection, for raw SQL."""
    return connections[current_user().database_alias]


def user_atomic() -> AbstractContextManager[None]:
    return transaction.atomic(using=current_user().database_alias)


def user_transaction(function: Callable[P, T]) -> Callable[P, T]:
    """Runs `function` in one transaction on the current user's file."""

    @wraps(function)
    def atomically(*args: P.args, **kwargs: P.kwargs) -> T:
        with user_atomic():
            return function(*args, **kwargs)

    return atomically


def on_user_commit(callback: Callable[[], object]) -> None:
    transaction.on_commit(callback, using=current_user().database_alias)


def control_atomic() -> AbstractContextManager[None]:
    return transaction.atomic()


@contextmanager
def without_waiting_for_disk(database: BaseDatabaseWrapper | None = None) -> Iterator[None]:
    """For rows that can be rebuilt, in the control database unless another is given.

    A power cut may lose these commits, until the next ordinary one, but cannot damage the file.
    """
    database = database or connections["default"]
    if database.in_atomic_block:
        yield
        return
    with database.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA synchronous").fetchone()
    _set_sync(database, min(usual, _SYNC_AT_CHECKPOINTS))
    try:
        yield
    finally:
        _set_sync(database, usual)


def _set_sync(database: BaseDatabaseWrapper, level: int) -> None:
    with database.cursor() as cursor:
        cursor.execute(f"PRAGMA synchronous={level:d}")


def on_control_commit(callback: Callable[[], object]) -> None:
    transaction.on_commit(callback)
