"""The secret address from which the user's own calendar app reads Amaya's schedule."""

import secrets
from datetime import datetime

from django.urls import reverse

from agent_app.transfer.models import Feed
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.console.logins import public_root
from amaya_site.events.services import event_record


def feed_url() -> str | None:
    feed = Feed.objects.first()
    return _url(feed) if feed else None


@user_transaction
def feed_renew(*, now: datetime) -> str:
    """Makes an address. Any earlier one stops working."""
    Feed.objects.all().delete()
    event_record("feed_renewed", at=now)
    return _url(Feed.objects.create(secret=secrets.token_urlsafe(32)))


@user_transaction
def feed_revoke(*, now: datetime) -> None:
    if Feed.objects.all().delete()[0]:
        event_record("feed_revoked", at=now)


def feed_accepts(secret: str) -> bool:
    feed = Feed.objects.first()
    return bool(feed and secrets.compare_digest(feed.secret.encode(), secret.encode(errors="replace")))


def _url(feed: Feed) -> str:
    return public_root() + reverse("calendar_feed", "agent_app.transfer.urls", [current_user().pk, feed.secret])
