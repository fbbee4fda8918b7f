"""What tasks does when accounts has news."""

from datetime import datetime
from typing import Any

from django.dispatch import receiver

from amaya_site.accounts.signals import settings_changed, user_created
from tasks_app.services import lists_create_built_in, tasks_follow_zone


@receiver(user_created)
def give_built_in_lists(**kwargs: Any) -> None:
    lists_create_built_in()


@receiver(settings_changed)
def follow_new_zone(*, previous: dict[str, Any], now: datetime, **kwargs: Any) -> None:
    if "timezone" in previous:
        tasks_follow_zone(now=now)
