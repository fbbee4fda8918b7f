from datetime import time
from pathlib import Path
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone as django_timezone
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.databases import DATABASE_FILE, user_folder
from amaya_site.accounts.validators import validate_proactive_time, validate_zone
from amaya_site.hours import validate_hours


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    CHINESE = "zh-hans", "简体中文"


class LanguageStyle(models.TextChoices):
    CASUAL = "casual", _("Casual")
    FORMAL = "formal", _("Formal")


class LadderPreset(models.TextChoices):
    GENTLE = "gentle", _("Gentle")
    STANDARD = "standard", _("Standard")
    MUST_WAKE = "must_wake", _("Must wake me")


def default_zone() -> str:
    return settings.DEFAULT_USER_TIME_ZONE


class User(models.Model):
    """A person whom Amaya assists, and their settings. All else about them is in their own folder."""

    user_id = ulid_primary_key()
    name = models.CharField(_("name"), max_length=128, blank=True)
    telegram_user_id = models.BigIntegerField(_("Telegram id"), null=True, blank=True, unique=True)
    login = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        verbose_name=_("admin login"),
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="amaya_user",
    )
    is_owner = models.BooleanField(_("owner"), default=False)
    is_suspended = models.BooleanField(_("suspended"), default=False)
    created_at_utc = models.DateTimeField(_("created"), default=django_timezone.now, editable=False)
    updated_at_utc = models.DateTimeField(_("updated"), auto_now=True)

    timezone = models.CharField(_("time zone"), max_length=64, default=default_zone, validators=[validate_zone])
    email = models.EmailField(_("email"), blank=True)
    language = models.CharField(_("language"), max_length=8, choices=Language, default=Language.ENGLISH)
    language_is_fixed = models.BooleanField(_("keep this language"), default=False)
    language_style = models.CharField(_("style"), max_length=8, choices=LanguageStyle, default=LanguageStyle.CASUAL)
    default_hour = models.PositiveSmallIntegerField(_("default hour"), default=9, validators=[MaxValueValidator(23)])
    day_start = models.TimeField(_("planning hours start"), default=time(9))
    day_end = models.TimeField(_("planning hours end"), default=time(18))
    # While it is empty, every day has the hours above.
    work_hours = models.JSONField(_("work hours"), default=dict, blank=True, validators=[validate_hours])
    max_planned_minutes = models.PositiveSmallIntegerField(
        _("most planned minutes a day"),
        null=True,
        blank=True,
        validators=[MinValueValidator(30), MaxValueValidator(1440)],
    )
    event_buffer_minutes = models.PositiveSmallIntegerField(
        _("minutes kept free around events"), default=0, validators=[MaxValueValidator(240)]
    )
    dnd_start = models.TimeField(_("do not disturb from"), null=True, blank=True, default=time(23))
    dnd_end = models.TimeField(_("do not disturb until"), null=True, blank=True, default=time(7))
    city = models.CharField(_("home city"), max_length=100, blank=True)
    latitude = models.FloatField(
        _("latitude"), null=True, blank=True, validators=[MinValueValidator(-90), MaxValueValidator(90)]
    )
    longitude = models.FloatField(
        _("longitude"), null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    country = models.CharField(
        _("country code"), max_length=9, blank=True, validators=[RegexValidator("^[A-Z]{2}(-[A-Z0-9]{1,6})?$")]
    )
    morning_time = models.CharField(
        _("morning greeting"), max_length=5, default="auto", validators=[validate_proactive_time]
    )
    follow_up_time = models.CharField(
        _("progress follow-up"), max_length=5, default="auto", validators=[validate_proactive_time]
    )
    nudge_time = models.CharField(_("nudge"), max_length=5, default="auto", validators=[validate_proactive_time])
    evening_time = models.CharField(
        _("evening review"), max_length=5, default="auto", validators=[validate_proactive_time]
    )
    push = models.BooleanField(_("push notifications"), default=False)
    ladder = models.CharField(_("reminder ladder"), max_length=9, choices=LadderPreset, default=LadderPreset.STANDARD)
    # Each replaces the preset for one priority. schedule_app.reminders.steps reads them.
    ladder_high = models.CharField(_("own steps for High"), max_length=300, blank=True, default="")
    ladder_medium = models.CharField(_("own steps for Medium"), max_length=300, blank=True, default="")
    ladder_low = models.CharField(_("own steps for Low"), max_length=300, blank=True, default="")

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")
        ordering = ["user_id"]

    def __str__(self) -> str:
        return self.name or self.user_id

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def folder(self) -> Path:
        return user_folder(self.user_id)

    @property
    def database_file(self) -> Path:
        return self.folder / DATABASE_FILE

    @property
    def database_alias(self) -> str:
        return f"u_{self.user_id}"


class Invitation(models.Model):
    """A one-time `/start` link. Only a hash of its code is kept."""

    code_hash = models.CharField(primary_key=True, max_length=64)
    expires_at_utc = models.DateTimeField()
    for_owner = models.BooleanField(default=False)
