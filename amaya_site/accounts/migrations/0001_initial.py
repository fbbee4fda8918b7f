import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import amaya_site.accounts.base
import amaya_site.accounts.models
import amaya_site.accounts.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("code_hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("expires_at_utc", models.DateTimeField()),
                ("for_owner", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "user_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=128, verbose_name="name")),
                (
                    "telegram_user_id",
                    models.BigIntegerField(blank=True, null=True, unique=True, verbose_name="Telegram id"),
                ),
                ("is_owner", models.BooleanField(default=False, verbose_name="owner")),
                ("is_suspended", models.BooleanField(default=False, verbose_name="suspended")),
                (
                    "created_at_utc",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("updated_at_utc", models.DateTimeField(auto_now=True, verbose_name="updated")),
                (
                    "timezone",
                    models.CharField(
                        default=amaya_site.accounts.models.default_zone,
                        max_length=64,
                        validators=[amaya_site.accounts.validators.validate_zone],
                        verbose_name="time zone",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("zh-hans", "简体中文")],
                        default="en",
                        max_length=8,
                        verbose_name="language",
                    ),
                ),
                ("language_is_fixed", models.BooleanField(default=False, verbose_name="keep this language")),
                (
                    "language_style",
                    models.CharField(
                        choices=[("casual", "Casual"), ("formal", "Formal")],
                        default="casual",
                        max_length=8,
                        verbose_name="style",
                    ),
                ),
                (
                    "default_hour",
                    models.PositiveSmallIntegerField(
                        default=9,
                        validators=[django.core.validators.MaxValueValidator(23)],
                        verbose_name="default hour",
                    ),
                ),
                ("day_start", models.TimeField(default=datetime.time(9, 0), verbose_name="planning hours start")),
                ("day_end", models.TimeField(default=datetime.time(18, 0), verbose_name="planning hours end")),
                (
                    "dnd_start",
                    models.TimeField(
                        blank=True, default=datetime.time(23, 0), null=True, verbose_name="do not disturb from"
                    ),
                ),
                (
                    "dnd_end",
                    models.TimeField(
                        blank=True, default=datetime.time(7, 0), null=True, verbose_name="do not disturb until"
                    ),
                ),
                ("city", models.CharField(blank=True, max_length=100, verbose_name="home city")),
                (
                    "latitude",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude",
                    ),
                ),
                (
                    "longitude",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude",
                    ),
                ),
                (
                    "country",
                    models.CharField(
                        blank=True,
                        max_length=2,
                        validators=[django.core.validators.RegexValidator("^[A-Z]{2}$")],
                        verbose_name="country code",
                    ),
                ),
                (
                    "morning_time",
                    models.CharField(
                        default="auto",
                        max_length=5,
                        validators=[amaya_site.accounts.validators.validate_proactive_time],
                        verbose_name="morning greeting",
                    ),
                ),
                (
                    "follow_up_time",
                    models.CharField(
                        default="auto",
                        max_length=5,
                        validators=[amaya_site.accounts.validators.validate_proactive_time],
                        verbose_name="progress follow-up",
                    ),
                ),
                (
                    "nudge_time",
                    models.CharField(
                        default="auto",
                        max_length=5,
                        validators=[amaya_site.accounts.validators.validate_proactive_time],
                        verbose_name="nudge",
                    ),
                ),
                (
                    "evening_time",
                    models.CharField(
                        default="auto",
                        max_length=5,
                        validators=[amaya_site.accounts.validators.validate_proactive_time],
                        verbose_name="evening review",
                    ),
                ),
                (
                    "login",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="amaya_user",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="admin login",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "ordering": ["user_id"],
            },
        ),
    ]
