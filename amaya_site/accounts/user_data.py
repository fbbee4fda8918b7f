"""What every model in a user's own file is built on."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from amaya_site.accounts.scope import scoped_user
from amaya_site.sqlite.saving import row_insert, row_update

M = TypeVar("M", bound=models.Model)


class UserDataManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        """Binds the file now: a lazy queryset must not read whoever is in scope when it is evaluated."""
        queryset = super().get_queryset()
        user = scoped_user()
        return queryset.using(user.database_alias) if user and not self._db else queryset


class UserData(models.Model):
    objects: ClassVar[UserDataManager[Self]] = UserDataManager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        """Only the id, because Django copies this into the control database's admin history."""
        return str(self.pk)

    def store(self, **changes: Any) -> None:
        """Sets and saves just these fields, leaving alone whatever another process has changed."""
        for field, value in changes.items():
            setattr(self, field, value)
        self.save(update_fields=changes)

    def _do_insert(self, manager: Any, using: str, fields: Any, returning_fields: Any, raw: bool) -> Any:
        if _has_expression(vars(self).values()):
            return super()._do_insert(manager, using, fields, returning_fields, raw)  # type: ignore[misc]
        row_id = row_insert(self, fields, using=using, raw=raw)
        return [[row_id]] if self._meta.auto_field and self._meta.auto_field not in fields else []

    def _do_update(self, base_qs: Any, using: Any, pk_val: Any, values: Any, *options: Any) -> bool:
        changes = {field: value for field, _model, value in values}
        if not changes or _has_expression(changes.values()):
            return super()._do_update(base_qs, using, pk_val, values, *options)
        return row_update(self, changes, using=using)


def _has_expression(values: Iterable[object]) -> bool:
    """Such as `F()`, which only the query compiler can turn into SQL."""
    return any(hasattr(value, "resolve_expression") for value in values)
