"""Which groups of rarely used tools are in the prompt. They stay until the conversation goes quiet."""

from collections.abc import Collection
from datetime import datetime, timedelta

from agent_app.models import LoadedGroup
from agent_app.toolkit.registry import all_groups
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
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
    LoadedGroup.objects.filter(used_at_utc__gt=now - QUIET_AFTER).update(used_at_utc=now)


def groups_unload() -> None:
    LoadedGroup.objects.all().delete()


def loaded_groups(now: datetime) -> set[str]:
    return set(LoadedGroup.objects.filter(used_at_utc__gt=now - QUIET_AFTER).values_list("name", flat=True))
