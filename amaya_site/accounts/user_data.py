"""What every model in a user's own file is built on."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from amaya_site.accounts.scope import scoped_user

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
