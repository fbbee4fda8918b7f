"""What each model call cost."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData

__all__ = ["ModelCall"]


class ModelCall(UserData):
    model_call_id = ulid_primary_key()
    at_utc = models.DateTimeField(_("time"))
    day = models.DateField(_("day"), db_index=True)  # The user's own date, by which the daily limit goes.
    purpose = models.CharField(_("purpose"), max_length=32)
    model = models.CharField(_("model"), max_length=128)
    input_tokens = models.PositiveIntegerField(_("input tokens"))
    output_tokens = models.PositiveIntegerField(_("output tokens"))
    duration_ms = models.PositiveIntegerField(_("duration (ms)"))

    class Meta:
        verbose_name = _("model call")
        verbose_name_plural = _("model calls")
        ordering = ["at_utc", "model_call_id"]
