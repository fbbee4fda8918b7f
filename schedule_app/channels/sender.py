"""What a channel other than the chat declares. Each is one file in `senders/`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings as django_settings

from amaya_site import environment
from amaya_site.discovery import discover
from amaya_site.logs import preview, redact
from amaya_site.tls import tls_context
from schedule_app.channels.base import ChannelError
from schedule_app.models.channels import ChannelState

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Setting:
    """An environment variable. A channel is off until all its required ones have values."""

    name: str
    required: bool = True
    secret: bool = False

    @property
    def value(self) -> str:
        return getattr(django_settings, self.name, None) or environment.text(self.name)


@dataclass(frozen=True)
class Link:
    """A POST to `url` answers the reminder."""

    label: str
    url: str


@dataclass(frozen=True)
class Note:
    """A reminder, a digest or a trial, in plain text. `title` and `body` already fit the channel's limits."""

    title: str
    body: str
    priority: str
    key: str
    thread_key: str = ""  # The key of the first note about this reminder on this channel.
    letter: str = ""  # A longer form of the body, which stands on its own.
    page: str = ""  # Where a browser can acknowledge it.
    actions: Sequence[Link] = ()
    is_trial: bool = False
    tag: str = ""  # What `withdraw_tagged` will be given.


class Sender:
    """Methods run in the user's scope, outside any transaction, and raise `ChannelError` when the service fails."""

    name: str  # Stored with each delivery and naming the channel's job, so it never changes. At most 20 characters.
    label: "StrOrPromise"
    is_push = True  # It carries a ladder's `push` steps, while the user has push on.
    settings: Sequence[Setting] = ()
    address_label: "StrOrPromise" = ""  # What a person must enter for it, if anything.
    owner_only = False  # The server calls the address, so only the owner may enter it.
    max_title_chars = 200
    max_body_chars = 900
    workers = 2  # The most that it can hold when its service hangs.
    poll_every: timedelta | None = None  # How often to ask `is_acknowledged`.
    fix: "StrOrPromise" = ""  # What `doctor` advises when `check` fails.

    def send(self, note: Note) -> str | None:
        """Returns a receipt if the message can later be withdrawn or asked about."""
        raise NotImplementedError

    def withdraw(self, receipt: str) -> None:
        """Takes back a message that has been answered or repeated."""

    def withdraw_tagged(self, tag: str) -> None:
        """As `withdraw`, for a High note that may have arrived though its receipt never came back."""

    def is_acknowledged(self, receipt: str) -> bool | None:
        """None when it no longer can be."""
        return None

    def check(self) -> bool:
        """Tries the service for `doctor`, with no user in scope and nobody disturbed. False if it cannot be tried."""
        return False

    def clean_address(self, address: str) -> str:
        """Raises `InvalidInput`, without quoting the address."""
        return address

    def instructions(self) -> str:
        """What the user must do on their phone, in Telegram's HTML. It may give them an address."""
        return ""

    def is_installed(self) -> bool:
        return all(setting.value for setting in self.settings if setting.required)

    def is_set_up(self) -> bool:
        """Whether it can reach the current user."""
        return self.is_installed() and bool(self.address or not self.address_label)

    @property
    def address(self) -> str:
        return ChannelState.objects.filter(pk=self.name).values_list("address", flat=True).first() or ""

    def store_address(self, address: str) -> None:
        ChannelState.objects.update_or_create(channel=self.name, defaults={"address": address})

    def request(self, method: str, url: str, **options: Any) -> dict[str, Any]:
        """Calls a service that answers with a JSON object. The options are httpx's."""
        import httpx

        try:
            response = httpx.request(method, url, timeout=TIMEOUT_SECONDS, verify=tls_context(), **options)
        except httpx.HTTPError as error:  # Its text may quote the address.
            raise ChannelError(f"{self.label} is unreachable: {type(error).__name__}") from None
        if not response.is_success:
            status, wait = response.status_code, response.headers.get("Retry-After", "")
            raise ChannelError(
                f"{self.label} answered {status}: {preview(redact(response.text), 200)}",
                permanent=status < 500 and status not in (408, 429),
                retry_after=min(int(wait), 3600) if wait.isdecimal() else 0,
            )
        try:
            return dict(response.json())
        except (TypeError, ValueError):  # Such as a proxy's own page.
            raise ChannelError(f"Something other than {self.label} answered") from None


S = TypeVar("S", bound=type[Sender])
_senders: dict[str, Sender] = {}


def channel(declared: S) -> S:
    _senders[declared.name] = declared()
    django_settings.SECRETS.extend(setting.value for setting in declared.settings if setting.secret)
    return declared


def all_senders() -> dict[str, Sender]:
    discover("channels.senders")
    return _senders
