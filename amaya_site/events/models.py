from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData
from amaya_site.events.words import type_in_words


class Event(UserData):
    """One thing that happened, kept so that "what did you do?" is answered from records."""

    event_id = ulid_primary_key()
    event_type = models.CharField(_("action"), max_length=64)
    node = models.CharField(_("actor"), max_length=64)
    subject_id = models.CharField(_("subject"), max_length=26, blank=True, db_index=True)
    payload = models.JSONField(_("details"), default=dict, encoder=DjangoJSONEncoder)
    at_utc = models.DateTimeField(_("time"), db_index=True)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")
        ordering = ["at_utc", "event_id"]
        indexes = [models.Index(fields=["event_type", "at_utc"])]

    @property
    def label(self) -> str:
        return type_in_words(self.event_type)


class Bookmark(UserData):
    """How far a periodic job has got for this user."""

    name = models.CharField(primary_key=True, max_length=64)
    at_utc = models.DateTimeField()
