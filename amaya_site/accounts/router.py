"""Sends each query to the control database or to the file of the user in scope."""

from functools import cache
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model

from amaya_site.accounts.databases import is_user_alias
from amaya_site.accounts.scope import ScopeError, current_user


@cache
def user_app_labels() -> frozenset[str]:
    return frozenset(name.rpartition(".")[2] for name in settings.USER_DATA_APPS)


class UserRouter:
    def db_for_read(self, model: type[Model], **hints: Any) -> str:
        if model._meta.app_label not in user_app_labels():
            return DEFAULT_DB_ALIAS
        alias = current_user().database_alias
        instance = hints.get("instance")
        if instance is not None and is_user_alias(instance._state.db) and instance._state.db != alias:
            raise ScopeError(f"{model.__name__} {instance.pk} belongs to another user.")
        return alias

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool:
        return is_user_alias(db) == (app_label in user_app_labels())
