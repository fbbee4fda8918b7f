from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from agent_app.transfer import feed, subscriptions
from agent_app.transfer.models import Subscription
from amaya_site.accounts.commands import UserCommand
from amaya_site.errors import AmayaError


class Command(UserCommand):
    help = "Lists and changes a user's calendar subscriptions, and the address of their own feed."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--add", metavar="URL", help="subscribe to an iCalendar address, and fetch it")
        action.add_argument("--remove", metavar="ID", help="end a subscription, and delete its events")
        action.add_argument("--refresh", action="store_true", help="fetch every subscription now")
        action.add_argument("--new-feed", action="store_true", help="make a feed address, replacing any other")
        action.add_argument("--revoke-feed", action="store_true")
        parser.add_argument("--name", default="", help="with --add: the list for its events")
        parser.add_argument("--remind", action="store_true", help="with --add: send reminders for its events")

    def handle_user(self, **options: Any) -> None:
        now = timezone.now()
        if url := options["add"]:
            added = subscriptions.subscription_add(
                url=url, name=options["name"], has_reminders=options["remind"], now=now
            )
            self._refresh([added])
        elif options["remove"]:
            subscriptions.subscription_remove(subscription=subscriptions.subscription_get(options["remove"]), now=now)
        elif options["refresh"]:
            self._refresh(list(Subscription.objects.all()))
        elif options["new_feed"]:
            feed.feed_renew(now=now)
        elif options["revoke_feed"]:
            feed.feed_revoke(now=now)
        for subscription in Subscription.objects.all():
            self.stdout.write(f"{subscription.pk} {subscriptions.subscription_status(subscription)}")
        self.stdout.write(f"Feed: {feed.feed_url() or 'none'}")

    def _refresh(self, chosen: list[Subscription]) -> None:
        failures = []
        for subscription in chosen:
            try:
                report = subscriptions.subscription_refresh(subscription=subscription, now=timezone.now())
            except AmayaError as error:
                failures.append(f"{subscription.pk} {subscription.host}: {error} It stays subscribed.")
            else:
                self.stdout.write("\n  ".join(report.lines()))
        if failures:
            raise CommandError("\n".join(failures))
