from urllib.parse import urlsplit

from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from tasks_app.models import MAX_NAME_CHARS

MAX_URL_CHARS = 2000
PARCELS_FOLDER = "parcels"
SUBSCRIPTION_PREFIX = "ical:"  # Begins the `external_source` of a subscription's tasks.


class ImportMark(UserData):
    """What an entry said when it was last imported. Where it still says the same, the user's own edits stand."""

    import_mark_id = ulid_primary_key()
    source = models.CharField(max_length=100)
    key = models.TextField()
    fingerprint = models.CharField(max_length=32)
    alias = models.CharField(max_length=32, blank=True, db_index=True)  # See Entry.alias.
    # The same in detail, so that a change at the source touches only what changed. Null on older marks.
    part_digests = models.JSONField(null=True, blank=True)
    occurrences = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="one_mark_for_an_entry")]


class Subscription(UserData):
    """Another calendar, whose events are mirrored as tasks."""

    subscription_id = ulid_primary_key()
    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS, blank=True)
    url = models.CharField(_("calendar address"), max_length=MAX_URL_CHARS, unique=True)
    has_reminders = models.BooleanField(_("remind of its events"), default=False)
    refreshed_at_utc = models.DateTimeField(_("last refreshed"), null=True, blank=True)
    next_refresh_at_utc = models.DateTimeField(_("next refresh"), null=True, blank=True)  # Empty while paused.
    last_error = models.CharField(_("last error"), max_length=400, blank=True)
    entry_count = models.PositiveIntegerField(_("entries"), default=0)

    class Meta:
        verbose_name = _("calendar subscription")
        verbose_name_plural = _("calendar subscriptions")
        ordering = ["subscription_id"]

    @property
    def host(self) -> str:
        """The part of the address that is safe to show: the rest is usually the calendar's password."""
        return urlsplit(self.url).hostname or ""

    @property
    def source(self) -> str:
        """The `external_source` of its tasks."""
        return f"{SUBSCRIPTION_PREFIX}{self.pk}"


class Feed(UserData):
    """At most one row: the secret in the address of the user's own calendar."""

    secret = models.CharField(primary_key=True, max_length=64)


class Parcel(UserData):
    """A file on its way in or out through the chat, or the list of what a long import wrote, which its Undo needs."""

    class State(models.TextChoices):
        TO_PREVIEW = "to_preview"
        OFFERED = "offered"
        TO_IMPORT = "to_import"
        OUTGOING = "outgoing"
        UNDOABLE = "undoable"
        TO_UNDO = "to_undo"

    parcel_id = ulid_primary_key()
    name = models.CharField(max_length=255)
    state = models.CharField(max_length=10, choices=State)
    date_order = models.CharField(max_length=11, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at_utc = models.DateTimeField()

    @property
    def file(self) -> str:
        """Its path inside the user's folder."""
        return f"{PARCELS_FOLDER}/{self.pk}"


class SyncedCalendar(UserData):
    """A CalDAV collection, and the list that it is kept in step with. It holds a password, so no export has it."""

    class Mode(models.TextChoices):
        TWO_WAY = "two_way", _("Both ways")
        READ_ONLY = "read_only", _("Only from the server to Amaya")
        PLAN = "plan", _("Write the accepted plan to it")

    synced_calendar_id = ulid_primary_key()
    name = models.CharField(max_length=MAX_NAME_CHARS)
    url = models.CharField(max_length=MAX_URL_CHARS, unique=True)
    named_host = models.TextField()  # The one that the user typed. A server may have pointed on to another.
    username = models.TextField()
    password = models.TextField()
    kinds = models.JSONField(default=list)  # The components that it accepts, such as VTODO.
    mode = models.CharField(max_length=9, choices=Mode, blank=True)  # Empty until the user chooses.
    task_list_id = models.CharField(max_length=26, blank=True)  # Not a foreign key: Undo may bring a list back.
    version = models.TextField(blank=True)  # Of the whole collection, when it was last read to the end.
    unsent_changes = models.PositiveIntegerField(default=0)  # While it is 0, a sync need not look at every task.
    synced_at_utc = models.DateTimeField(null=True, blank=True)
    next_sync_at_utc = models.DateTimeField(null=True, blank=True)
    last_error = models.CharField(max_length=400, blank=True)
    failing_since_utc = models.DateTimeField(null=True, blank=True)
    told_error = models.CharField(max_length=400, blank=True)

    class Meta:
        ordering = ["synced_calendar_id"]

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


class SyncedItem(UserData):
    """One resource of a collection, with what each side said when they were last in step."""

    class Deletion(models.TextChoices):
        ASKED = "asked"
        AGREED = "agreed"

    synced_item_id = ulid_primary_key()
    calendar = models.ForeignKey(SyncedCalendar, models.CASCADE, related_name="items")
    path = models.TextField()
    uid = models.TextField(db_index=True)
    subject_id = models.CharField(max_length=26, blank=True, db_index=True)  # Its task, or its block of the plan.
    etag = models.TextField(blank=True)  # Empty while it is not known to be on the server.
    remote = models.TextField(blank=True)
    local = models.JSONField(default=dict)  # By part: see sync.resources.
    stamp = models.CharField(max_length=32, blank=True)  # While its task has this digest, there is nothing to send.
    # `remote` and `local` as they will be if a write arrives. After a crash, this tells an echo from someone's edit.
    sending = models.JSONField(null=True, blank=True)
    is_gone = models.BooleanField(default=False)  # From the server.
    is_unread = models.BooleanField(default=False)  # The server has a copy that Amaya could not take in.
    deletion = models.CharField(max_length=6, choices=Deletion, blank=True)
    last_error = models.CharField(max_length=400, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["calendar", "path"], name="one_item_for_a_resource")]
