"""Which groups of rarely used tools are in the prompt. They stay until the conversation goes quiet."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet

from agent_app.models import LoadedGroup
from agent_app.toolkit.registry import all_groups
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
from amaya_site.prepared import prepared
from amaya_site.text import shorten

QUIET_AFTER = timedelta(minutes=30)


@user_transaction
def groups_load(names: Collection[str], *, now: datetime) -> None:
    """Offers these groups' tools from the next model request on. Raises `InvalidInput` for an unknown name."""
    if unknown := set(names) - all_groups().keys():
        raise InvalidInput(f"There is no group {shorten(min(unknown), 40)!r}. Choose from {', '.join(all_groups())}.")
    for name in names:
        LoadedGroup(name=name, used_at_utc=now).save()


def groups_keep(*, now: datetime) -> None:
    """The conversation goes on, so what is loaded stays."""
    if names := loaded_groups(now):
        LoadedGroup.objects.filter(name__in=names).update(used_at_utc=now)


def groups_unload() -> None:
    LoadedGroup.objects.all().delete()


def loaded_groups(now: datetime) -> set[str]:
    return set(_names_used_since(now - QUIET_AFTER))


@prepared
def _names_used_since(since: datetime) -> QuerySet[LoadedGroup, str]:
    return LoadedGroup.objects.filter(used_at_utc__gt=since).values_list("name", flat=True)
