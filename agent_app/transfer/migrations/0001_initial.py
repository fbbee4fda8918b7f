from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("secret", models.CharField(max_length=64, primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Parcel",
            fields=[
                (
                    "parcel_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("to_preview", "To Preview"),
                            ("offered", "Offered"),
                            ("to_import", "To Import"),
                            ("outgoing", "Outgoing"),
                        ],
                        max_length=10,
                    ),
                ),
                ("date_order", models.CharField(blank=True, max_length=11)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("created_at_utc", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "subscription_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("url", models.CharField(max_length=2000, unique=True, verbose_name="calendar address")),
                ("has_reminders", models.BooleanField(default=False, verbose_name="remind of its events")),
                ("refreshed_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="last refreshed")),
                ("next_refresh_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="next refresh")),
                ("last_error", models.CharField(blank=True, max_length=400, verbose_name="last error")),
                ("entry_count", models.PositiveIntegerField(default=0, verbose_name="entries")),
            ],
            options={
                "verbose_name": "calendar subscription",
                "verbose_name_plural": "calendar subscriptions",
                "ordering": ["subscription_id"],
            },
        ),
        migrations.CreateModel(
            name="ImportMark",
            fields=[
                (
                    "import_mark_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("source", models.CharField(max_length=100)),
                ("key", models.TextField()),
                ("fingerprint", models.CharField(max_length=32)),
                ("alias", models.CharField(blank=True, db_index=True, max_length=32)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("source", "key"), name="one_mark_for_an_entry")],
            },
        ),
    ]
